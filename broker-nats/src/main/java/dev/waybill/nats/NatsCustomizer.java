package dev.waybill.nats;

import dev.waybill.spi.TransportCustomizer;
import io.nats.client.Options;

/**
 * Adjusts the NATS client in code, for what a URL cannot or should not hold: an {@code SSLContext}, an
 * {@code AuthHandler}, a proxy. Give it to {@link dev.waybill.BrokerBuilder#customize}.
 */
@FunctionalInterface
public interface NatsCustomizer extends TransportCustomizer {
    /**
     * Called once, while connecting, after the URL has been applied. Settings that would void a promise are refused.
     * Listeners, executors and the reconnection settings reach only the connection that {@code unwrap} gives out.
     */
    void customize(Options.Builder options);
}
