package dev.waybill.events;

import dev.waybill.Batch;
import java.util.List;

/**
 * Events that are handled together. Each has been upcast and parsed, and a key's events are in publish order.
 *
 * @param <T> the payload type, or a supertype of several
 */
public interface EventBatch<T> extends Batch<T> {

    /** The {@link #messages()}, as the events that they are. */
    List<IntegrationEvent<T>> events();
}
