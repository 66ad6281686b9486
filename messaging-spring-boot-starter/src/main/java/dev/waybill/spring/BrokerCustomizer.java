package dev.waybill.spring;

import dev.waybill.BrokerBuilder;

/**
 * A bean that adjusts brokers before they connect. Customizers run in their order, after the properties are applied.
 * The starter adds behaviour, observer and codec beans at order 0.
 */
@FunctionalInterface
public interface BrokerCustomizer {
    /** The name of the broker at {@code waybill.url}. */
    String DEFAULT_BROKER = "default";

    /**
     * Adjusts one broker.
     *
     * @param broker its name under {@code waybill.brokers}, or {@link #DEFAULT_BROKER}
     */
    void customize(String broker, BrokerBuilder builder);
}
