package dev.waybill.redis;

import dev.waybill.spi.TransportCustomizer;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisURI;

/**
 * Adjusts Lettuce in code, for what a URL cannot hold: a client certificate, or credentials that change. Give it to
 * {@link dev.waybill.BrokerBuilder#customize}.
 */
@FunctionalInterface
public interface RedisCustomizer extends TransportCustomizer {
    /**
     * Called once, while connecting, with what the URL has set. A change that would void a promise is refused.
     *
     * @param options the options of every connection
     * @param server the pattern for every connection to a data node; its host and port are ignored
     */
    void customize(ClientOptions.Builder options, RedisURI.Builder server);
}
