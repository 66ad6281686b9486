package dev.waybill.core.boot;

import dev.waybill.Message;
import dev.waybill.Topic;
import dev.waybill.spi.Delivery;

/** What the test broker needs of the engine that {@link EngineBuilder} makes. */
public interface TestHooks {

    /** The name under which the transport knows a topic. */
    String nativeName(Topic<?> topic);

    /** A stored message as a handler would see it. */
    <T> Message<T> read(Topic<T> topic, Delivery delivery);
}
