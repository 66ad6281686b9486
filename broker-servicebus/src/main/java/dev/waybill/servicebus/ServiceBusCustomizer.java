package dev.waybill.servicebus;

import static java.util.Objects.requireNonNull;

import com.azure.core.credential.TokenCredential;
import com.azure.messaging.servicebus.ServiceBusClientBuilder;
import com.azure.messaging.servicebus.administration.ServiceBusAdministrationClientBuilder;
import dev.waybill.spi.TransportCustomizer;

/**
 * Adjusts the SDK's clients in code, for what a URL cannot hold: a {@link TokenCredential}, WebSockets, a proxy. Give
 * it to {@link dev.waybill.BrokerBuilder#customize}.
 *
 * <p>Both methods are called after the URL and the options have been applied, once for each builder.
 */
@FunctionalInterface
public interface ServiceBusCustomizer extends TransportCustomizer {

    /** Adjusts an AMQP connection. Cross-entity transactions must stay off. */
    void customize(ServiceBusClientBuilder messaging);

    /** Adjusts the HTTP client that finds and creates entities. */
    default void customizeAdministration(ServiceBusAdministrationClientBuilder administration) {}

    /** Signs in with Microsoft Entra ID, instead of any key in the URL. */
    static ServiceBusCustomizer credential(TokenCredential credential) {
        requireNonNull(credential, "credential");
        return new ServiceBusCustomizer() {
            @Override
            public void customize(ServiceBusClientBuilder messaging) {
                messaging.credential(credential);
            }

            @Override
            public void customizeAdministration(ServiceBusAdministrationClientBuilder administration) {
                administration.credential(credential);
            }
        };
    }
}
