package dev.waybill.spring.autoconfigure;

import dev.waybill.BrokerBuilder;
import dev.waybill.ConfigurationException;
import dev.waybill.MessageBroker;
import dev.waybill.spring.BrokerCustomizer;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.beans.factory.ObjectProvider;

/** Connects the brokers that {@link BrokerRegistrar} defines. */
record BrokerFactory(
        BrokerSettings settings,
        Optional<String> application,
        ObjectProvider<BrokerCustomizer> customizers,
        Optional<StandIn> standIn) {
    private static final Pattern NAME_IN_URL = Pattern.compile("[?&]\\s*name\\s*=", Pattern.CASE_INSENSITIVE);

    MessageBroker open(String broker) {
        BrokerProperties properties = settings.of(broker);
        if (standIn.isPresent()) {
            return standIn.get().open(broker, builder -> {
                Optional.ofNullable(properties.name()).or(() -> application).ifPresent(builder::name);
                customize(broker, builder);
            });
        }
        // The engine would fall back to WAYBILL_URL, which is another broker's.
        if (!properties.hasUrl() && !broker.equals(BrokerCustomizer.DEFAULT_BROKER)) {
            throw new ConfigurationException(
                    "The broker %s has no URL. Set waybill.brokers.%s.url.".formatted(broker, broker));
        }
        BrokerBuilder builder = MessageBroker.builder();
        if (!NAME_IN_URL.matcher(Objects.toString(properties.url(), "")).find()) {
            application.ifPresent(builder::name);
        }
        properties.applyTo(builder);
        customize(broker, builder);
        return builder.build();
    }

    private void customize(String broker, BrokerBuilder builder) {
        customizers.orderedStream().forEach(customizer -> customizer.customize(broker, builder));
    }
}
