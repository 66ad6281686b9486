package dev.waybill.pubsub;

import com.google.api.gax.rpc.StubSettings;
import dev.waybill.spi.TransportCustomizer;

/**
 * Adjusts Google's clients in code, such as to supply credentials or a channel. Give it to
 * {@link dev.waybill.BrokerBuilder#customize}.
 */
@FunctionalInterface
public interface PubSubCustomizer extends TransportCustomizer {
    /**
     * Called for each client that Waybill opens, after the URL has been applied. Waybill times and retries its calls
     * itself, whatever is set here, and leaves a fixed channel open when it closes.
     */
    void customize(StubSettings.Builder<?, ?> settings);
}
