package dev.waybill.kafka;

import static dev.waybill.spi.Text.quote;

import dev.waybill.ConfigurationException;
import dev.waybill.spi.TransportSettings;
import java.io.File;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Turns the URL's scheme, credentials and options into the clients' security settings. */
final class Security {
    static final String TLS_SCHEME = "kafka+ssl";
    static final String SASL = "sasl";
    static final String CA_FILE = "caFile";

    private Security() {}

    enum Mechanism {
        PLAIN,
        SCRAM_SHA_256,
        SCRAM_SHA_512
    }

    /** The settings for one client, given what the user has set on it. They hold the password. */
    static Map<String, Object> settings(TransportSettings url, Map<String, Object> overrides) {
        Map<String, Object> settings = new HashMap<>(login(url));
        boolean tls = url.scheme().equals(TLS_SCHEME);
        boolean sasl = !settings.isEmpty() || overrides.keySet().stream().anyMatch(name -> name.startsWith("sasl."));
        settings.put("security.protocol", (sasl ? "SASL_" : "") + (tls ? "SSL" : "PLAINTEXT"));

        Optional<String> caFile = url.text(CA_FILE);
        if (!tls && (caFile.isPresent() || overrides.keySet().stream().anyMatch(name -> name.startsWith("ssl.")))) {
            throw new ConfigurationException(
                    "TLS options are set, but kafka:// does not encrypt. Use kafka+ssl://, or remove them.");
        }
        caFile.ifPresent(file -> {
            if (!new File(file).isFile()) {
                throw new ConfigurationException(
                        "The caFile %s is not a file. Name a PEM file with the CA's certificate."
                                .formatted(quote(file)));
            }
            settings.put("ssl.truststore.type", "PEM");
            settings.put("ssl.truststore.location", file);
        });
        return settings;
    }

    private static Map<String, String> login(TransportSettings url) {
        Optional<Mechanism> chosen = url.choice(SASL, Mechanism.class);
        String user = url.user().orElse("");
        String password = url.password().orElse("");
        if (user.isEmpty() && password.isEmpty() && chosen.isEmpty()) {
            return Map.of();
        }
        if (user.isEmpty() || password.isEmpty()) {
            throw new ConfigurationException(
                    "SASL needs both a user and a password, as in " + url.scheme() + "://user:password@host:9092.");
        }
        Mechanism mechanism = chosen.orElse(Mechanism.PLAIN);
        String module = mechanism == Mechanism.PLAIN ? "plain.PlainLoginModule" : "scram.ScramLoginModule";
        return Map.of(
                "sasl.mechanism",
                mechanism.name().replace('_', '-'),
                "sasl.jaas.config",
                "org.apache.kafka.common.security.%s required username=%s password=%s;"
                        .formatted(module, literal(user), literal(password)));
    }

    /** Quotes for {@link java.io.StreamTokenizer}, with which Kafka reads JAAS. */
    private static String literal(String text) {
        return '"'
                + text.replace("\\", "\\\\")
                        .replace("\"", "\\\"")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                + '"';
    }
}
