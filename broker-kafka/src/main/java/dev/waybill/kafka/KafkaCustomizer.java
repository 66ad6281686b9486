package dev.waybill.kafka;

import dev.waybill.spi.TransportCustomizer;
import java.util.Map;

/**
 * Adjusts the settings of Kafka's clients in code, for values that a URL cannot or should not hold. Give it to
 * {@link dev.waybill.BrokerBuilder#customize}.
 */
@FunctionalInterface
public interface KafkaCustomizer extends TransportCustomizer {
    /**
     * Called once for each kind of client, while connecting. What it leaves in the map overrides Waybill's defaults,
     * and is refused where a {@code native.} option would be.
     *
     * @param settings the {@code native.} options for that client, under Kafka's own names
     */
    void customize(Client client, Map<String, Object> settings);

    /** Kafka's clients. */
    enum Client {
        /** The client that manages topics and groups. */
        ADMIN,
        /** Every producer. */
        PRODUCER,
        /** Every consumer. */
        CONSUMER
    }
}
