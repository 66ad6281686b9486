package dev.waybill.core.dispatch;

import dev.waybill.core.wire.Envelope;
import java.util.Map;

/**
 * Where the jobs of one source come in.
 *
 * @param lanes its topic's lanes by key, which the topic's redeliveries share. Guarded by the dispatcher
 */
record Inlet(Dispatcher dispatcher, Envelope.Source source, Map<Object, Lane> lanes) {}
