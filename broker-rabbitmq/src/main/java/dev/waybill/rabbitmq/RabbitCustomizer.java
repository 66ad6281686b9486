package dev.waybill.rabbitmq;

import com.rabbitmq.client.ConnectionFactory;
import dev.waybill.spi.TransportCustomizer;

/**
 * Adjusts RabbitMQ's client in code, for what a URL cannot hold: client certificates, OAuth tokens, metrics. Give it to
 * {@link dev.waybill.BrokerBuilder#customize}.
 */
@FunctionalInterface
public interface RabbitCustomizer extends TransportCustomizer {

    /**
     * Called once while connecting, after the URL and the options have been applied. Turning on automatic recovery, or
     * turning off heartbeats or TLS, is refused. The hosts, the I/O, the executor for consumers, the exception handler
     * and the check of the host name stay Waybill's.
     */
    void customize(ConnectionFactory factory);
}
