package dev.waybill.servicebus;

import static dev.waybill.spi.Text.quote;

import com.azure.core.amqp.AmqpRetryMode;
import com.azure.core.amqp.AmqpRetryOptions;
import com.azure.core.credential.AzureSasCredential;
import com.azure.core.http.policy.ExponentialBackoffOptions;
import com.azure.core.http.policy.FixedDelayOptions;
import com.azure.core.http.policy.HttpPipelinePolicy;
import com.azure.core.http.policy.RetryOptions;
import com.azure.core.util.UrlBuilder;
import com.azure.messaging.servicebus.ServiceBusClientBuilder;
import com.azure.messaging.servicebus.administration.ServiceBusAdministrationClientBuilder;
import dev.waybill.ConfigurationException;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportSettings;
import java.time.Duration;
import java.util.Set;

/**
 * The options, checked, and the SDK's builders that follow from them. Nothing here connects.
 *
 * @param lockDuration the lock of a new subscription, and of one whose description may not be read
 */
record ClientSettings(TransportSettings given, Address address, AmqpRetryOptions retry, Duration lockDuration) {
    static final Set<String> OPTIONS =
            Set.of("lockDuration", "retries", "retryDelay", "retryMaxDelay", "retryMode", "tryTimeout");

    /** What the SDK adds to the delay before it repeats an operation. */
    static final Duration SDK_PAUSE = Duration.ofSeconds(4);

    private static final Duration SHORTEST_LOCK = Duration.ofSeconds(5);
    private static final Duration LONGEST_LOCK = Duration.ofMinutes(5);
    private static final int EMULATOR_HTTP_PORT = 5300;

    static ClientSettings of(TransportSettings given) {
        if (!given.natives().isEmpty()) {
            throw new ConfigurationException(
                    "The Service Bus SDK has no settings by name, so %s means nothing. Use a ServiceBusCustomizer."
                            .formatted(quote("native."
                                    + given.natives().keySet().iterator().next())));
        }
        Address address = Address.of(given);
        if (address.secret() == null
                && (address.emulator()
                        || given.customizers(ServiceBusCustomizer.class).isEmpty())) {
            throw new ConfigurationException(
                    "There are no credentials for Service Bus. Use the portal's connection string, or"
                            + " servicebus://POLICY:KEY@HOST, or give ServiceBusCustomizer.credential(...) to the builder.");
        }
        return new ClientSettings(given, address, retry(given), lockDuration(given));
    }

    static Duration lockDuration(TransportSettings given) {
        Duration lock = given.duration("lockDuration").orElse(Duration.ofSeconds(15));
        if (lock.compareTo(SHORTEST_LOCK) < 0 || lock.compareTo(LONGEST_LOCK) > 0) {
            throw new ConfigurationException(
                    "Service Bus allows a lockDuration from 5 s to 5 minutes, not " + Text.of(lock) + ".");
        }
        return lock;
    }

    private static AmqpRetryOptions retry(TransportSettings given) {
        Duration delay = given.duration("retryDelay").orElse(Duration.ofMillis(500));
        Duration least = delay.plus(SDK_PAUSE);
        Duration maxDelay = given.duration("retryMaxDelay").orElse(least.multipliedBy(2));
        if (maxDelay.compareTo(least) < 0) { // The SDK would throw at its first retry.
            throw new ConfigurationException(
                    "The SDK adds 4 s to the retryDelay, so retryMaxDelay must be at least " + Text.of(least) + ".");
        }
        Duration tryTimeout = given.duration("tryTimeout").orElse(Duration.ofMinutes(1));
        if (tryTimeout.toSeconds() < 2) {
            throw new ConfigurationException(
                    "The SDK gives the service 1 s less than the tryTimeout, so it must be at least 2 s.");
        }
        return new AmqpRetryOptions()
                .setMaxRetries((int) given.number("retries", 0, 100).orElse(3))
                .setDelay(delay)
                .setMaxDelay(maxDelay)
                .setMode(given.choice("retryMode", AmqpRetryMode.class).orElse(AmqpRetryMode.EXPONENTIAL))
                .setTryTimeout(tryTimeout);
    }

    /** A builder whose clients share one connection. */
    ServiceBusClientBuilder messaging() {
        ServiceBusClientBuilder builder = new ServiceBusClientBuilder()
                .fullyQualifiedNamespace(address.host())
                .retryOptions(new AmqpRetryOptions(retry));
        address.connectionString().ifPresent(builder::connectionString);
        given.customizers(ServiceBusCustomizer.class).forEach(customizer -> customizer.customize(builder));
        return builder;
    }

    ServiceBusAdministrationClientBuilder administration() {
        ServiceBusAdministrationClientBuilder builder = new ServiceBusAdministrationClientBuilder()
                .endpoint("https://" + address.host())
                .retryOptions(httpRetry());
        address.signature()
                .ifPresentOrElse(
                        signature -> builder.credential(new AzureSasCredential(signature)),
                        () -> address.connectionString().ifPresent(builder::connectionString));
        if (address.emulator()) {
            builder.addPolicy(plainHttp(address.port() < 0 ? EMULATOR_HTTP_PORT : address.port()));
        }
        given.customizers(ServiceBusCustomizer.class)
                .forEach(customizer -> customizer.customizeAdministration(builder));
        return builder;
    }

    private RetryOptions httpRetry() {
        return retry.getMode() == AmqpRetryMode.FIXED
                ? new RetryOptions(new FixedDelayOptions(retry.getMaxRetries(), retry.getDelay()))
                : new RetryOptions(new ExponentialBackoffOptions()
                        .setMaxRetries(retry.getMaxRetries())
                        .setBaseDelay(retry.getDelay())
                        .setMaxDelay(retry.getMaxDelay()));
    }

    /** The administration builder keeps only the host of its endpoint. */
    private static HttpPipelinePolicy plainHttp(int port) {
        return (call, next) -> {
            UrlBuilder url = UrlBuilder.parse(call.getHttpRequest().getUrl());
            call.getHttpRequest().setUrl(url.setScheme("http").setPort(port).toString());
            return next.process();
        };
    }
}
