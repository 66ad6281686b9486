package dev.waybill.core.config;

import static dev.waybill.spi.Text.quote;

import dev.waybill.ConfigurationException;
import dev.waybill.spi.TransportProvider;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses the URL, and the provider that serves its scheme. */
final class Discovery {
    private static final Logger LOG = LoggerFactory.getLogger(Discovery.class);
    private static final String VARIABLE = "WAYBILL_URL";
    private static final Map<String, String> MODULES = Map.of(
            "memory",
            "broker-memory",
            "kafka",
            "broker-kafka",
            "amqp",
            "broker-rabbitmq",
            "amqps",
            "broker-rabbitmq",
            "nats",
            "broker-nats",
            "redis",
            "broker-redis",
            "rediss",
            "broker-redis",
            "pubsub",
            "broker-pubsub",
            "servicebus",
            "broker-servicebus");

    private final Map<String, TransportProvider> providers = new TreeMap<>();
    private final Map<String, String> environment;

    Discovery(Iterable<TransportProvider> present, Map<String, String> environment) {
        this.environment = environment;
        for (TransportProvider provider : present) {
            for (String scheme : provider.schemes()) {
                TransportProvider rival = providers.put(scheme, provider);
                if (rival != null) {
                    throw new ConfigurationException("Both %s and %s serve %s:// URLs. Remove one of them."
                            .formatted(
                                    rival.getClass().getName(),
                                    provider.getClass().getName(),
                                    scheme));
                }
            }
        }
    }

    /** The URL for an instance that was given none. */
    String defaultUrl(Optional<String> instance) {
        List<String> variables = Stream.concat(instance.map(Discovery::variable).stream(), Stream.of(VARIABLE))
                .toList();
        for (String variable : variables) {
            String url = environment.get(variable);
            if (url != null && !url.isBlank()) {
                return url;
            }
        }
        String advice = "Set " + String.join(" or ", variables) + ", or pass a URL.";
        if (!providers.keySet().equals(Set.of("memory"))) {
            throw new ConfigurationException("No broker URL was given. " + advice + " " + schemesPresent());
        }
        LOG.warn(
                "No broker URL was given and broker-memory is the only broker module, so messages stay in this process's memory. {}",
                advice);
        return "memory://";
    }

    private static String variable(String instance) {
        return "WAYBILL_" + instance.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "_") + "_URL";
    }

    TransportProvider provider(String scheme) {
        TransportProvider provider = providers.get(scheme);
        if (provider != null) {
            return provider;
        }
        String base = scheme.replaceFirst("[+-].*", "");
        String module = providers.containsKey(base) ? null : MODULES.get(base); // kafka+ssl is Kafka too.

        if (module != null) {
            throw new ConfigurationException(
                    "%s:// URLs need the run-time dependency dev.waybill:%s. Add it; in a shaded jar, also merge the META-INF/services files."
                            .formatted(scheme, module));
        }
        throw new ConfigurationException(
                "No broker module serves the scheme %s. %s".formatted(quote(scheme), schemesPresent()));
    }

    private String schemesPresent() {
        return providers.isEmpty()
                ? "No broker module is present; add one, such as dev.waybill:broker-kafka."
                : "The modules present serve: " + String.join(", ", providers.keySet()) + ".";
    }
}
