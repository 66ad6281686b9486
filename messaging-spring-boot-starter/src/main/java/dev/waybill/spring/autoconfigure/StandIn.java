package dev.waybill.spring.autoconfigure;

import dev.waybill.BrokerBuilder;
import dev.waybill.MessageBroker;
import java.util.function.Consumer;

/** A bean that gives a test its own brokers in place of the configured ones. */
@FunctionalInterface
public interface StandIn {
    /** A broker for that name, whose builder has been given to {@code configure}. */
    MessageBroker open(String broker, Consumer<BrokerBuilder> configure);
}
