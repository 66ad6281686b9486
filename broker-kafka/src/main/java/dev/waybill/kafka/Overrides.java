package dev.waybill.kafka;

import static dev.waybill.spi.Text.quote;
import static java.util.stream.Collectors.toSet;

import dev.waybill.ConfigurationException;
import dev.waybill.kafka.KafkaCustomizer.Client;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportSettings;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;

/** What the user sets on Kafka's clients, through {@code native.} options and customizers, once it is vetted. */
final class Overrides {
    private static final String OWN_CODECS = "Waybill hands Kafka bytes. Give the topic a codec instead.";
    private static final String OWN_PARTITIONS =
            "a key must go to the partition that every other producer picks. Set partitioner instead.";

    private static final Map<String, Rule> RULES = Map.ofEntries(
            rule("acks", "a publish that returns must be held by every in-sync replica.", "all", "-1"),
            rule("enable.idempotence", "retries would duplicate and reorder messages.", "true"),
            rule("max.in.flight.requests.per.connection", "a send could overtake one of its key that failed.", "1"),
            rule("retries", "Waybill retries until the send timeout. Set sendTimeout instead."),
            rule("delivery.timeout.ms", "it follows the send timeout. Set sendTimeout instead."),
            rule("transactional.id", "only one of the producers runs transactions. Set transactionalId instead."),
            rule("compression.type", "topics and sends may have their own. Set compression instead."),
            rule("partitioner.class", OWN_PARTITIONS),
            rule("partitioner.ignore.keys", OWN_PARTITIONS, "false"),
            rule("key.serializer", OWN_CODECS),
            rule("value.serializer", OWN_CODECS),
            rule("key.deserializer", OWN_CODECS),
            rule("value.deserializer", OWN_CODECS),
            rule("enable.auto.commit", "messages would be settled before they are handled.", "false"),
            rule("isolation.level", "handlers would see aborted transactions.", "read_committed"),
            rule("auto.offset.reset", "messages could be skipped unnoticed. Use startAt instead.", "none"),
            rule("allow.auto.create.topics", "a topic would be created with the wrong layout.", "false"),
            rule("group.id", "it is the subscription's group. Use bind.group.NAME for another native name."),
            rule("group.instance.id", "a subscription has two members, which would fence each other."),
            rule("group.protocol", "other settings depend on it. Set groupProtocol instead."),
            rule("bootstrap.servers", "the hosts come from the URL."),
            rule("bootstrap.controllers", "the hosts come from the URL."),
            rule(
                    "security.protocol",
                    "it follows from the URL. Use kafka+ssl:// for TLS, and credentials or native.sasl. options for SASL."),
            rule("ssl.endpoint.identification.algorithm", "TLS must verify the host name.", "https"));

    /** Settings that load code, which may have settings of its own. */
    private static final Set<String> PLUGINS = Set.of(
            "interceptor.classes",
            "metric.reporters",
            "config.providers",
            "security.providers",
            "partition.assignment.strategy");

    private record Rule(String reason, Set<String> harmless) {}

    private Overrides() {}

    /**
     * The overrides for each client.
     *
     * @throws ConfigurationException if one is unknown, has a wrong value or would void a promise
     */
    static Map<Client, Map<String, Object>> of(TransportSettings url) {
        Set<String> known = Stream.of(Client.values())
                .flatMap(client -> definition(client).names().stream())
                .collect(toSet());
        Map<Client, Map<String, Object>> overrides = new EnumMap<>(Client.class);
        for (Client client : Client.values()) {
            ConfigDef definition = definition(client);
            Map<String, Object> settings = new HashMap<>(url.natives());
            url.customizers(KafkaCustomizer.class).forEach(customizer -> customizer.customize(client, settings));
            settings.forEach(Overrides::refuseIfHarmful);
            settings.keySet().removeAll(RULES.keySet());
            overrides.put(client, settings);
            settings.forEach((name, value) -> checkValue(definition, name, value));
        }
        boolean hasPlugin = overrides.values().stream()
                .flatMap(settings -> settings.keySet().stream())
                .anyMatch(name -> known.contains(name) && (PLUGINS.contains(name) || name.endsWith(".class")));
        overrides.forEach((client, settings) -> {
            if (!hasPlugin) {
                settings.keySet().forEach(name -> refuseIfUnknown(name, known));
            }
            Set<String> own = definition(client).names();
            settings.keySet().removeIf(name -> known.contains(name) && !own.contains(name));
        });
        return overrides;
    }

    private static void refuseIfHarmful(String name, Object value) {
        Rule rule = RULES.get(name);
        if (rule != null
                && !rule.harmless().contains(String.valueOf(value).strip().toLowerCase(Locale.ROOT))) {
            throw new ConfigurationException("Kafka's setting %s cannot be changed: %s".formatted(name, rule.reason()));
        }
    }

    private static void refuseIfUnknown(String name, Set<String> known) {
        if (!known.contains(name)) {
            throw new ConfigurationException(
                    "No Kafka client has a setting %s.%s".formatted(quote(name), Text.suggestion(name, known)));
        }
    }

    private static void checkValue(ConfigDef definition, String name, Object value) {
        ConfigDef.ConfigKey key = definition.configKeys().get(name);
        if (key == null) {
            return;
        }
        try {
            Object parsed = ConfigDef.parseType(name, value, key.type);
            if (key.validator != null) {
                key.validator.ensureValid(name, parsed);
            }
        } catch (ConfigException e) {
            // Kafka's own message repeats the value.
            throw new ConfigurationException(
                    key.type == ConfigDef.Type.PASSWORD
                            ? "Kafka's setting " + name + " must be a String."
                            : Text.printable(String.valueOf(e.getMessage())));
        }
    }

    private static ConfigDef definition(Client client) {
        return switch (client) {
            case ADMIN -> AdminClientConfig.configDef();
            case PRODUCER -> ProducerConfig.configDef();
            case CONSUMER -> ConsumerConfig.configDef();
        };
    }

    private static Map.Entry<String, Rule> rule(String name, String reason, String... harmless) {
        return Map.entry(name, new Rule(reason, Set.of(harmless)));
    }
}
