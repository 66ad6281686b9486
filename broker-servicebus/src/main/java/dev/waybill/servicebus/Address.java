package dev.waybill.servicebus;

import dev.waybill.ConfigurationException;
import dev.waybill.spi.TransportSettings;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where the namespace is, and the shared secret for it if there is one.
 *
 * @param port the AMQP port, or -1 for the usual one
 * @param secret the part of a connection string that signs in
 * @param entity the only entity that the secret is good for
 * @param emulator whether to do without TLS
 */
record Address(
        String host,
        int port,
        @Nullable String secret,
        @Nullable String entity,
        boolean emulator) {
    private static final String ENDPOINT = "Endpoint";
    private static final String KEY_NAME = "SharedAccessKeyName";
    private static final String KEY = "SharedAccessKey";
    private static final String SIGNATURE = "SharedAccessSignature";
    private static final String ENTITY = "EntityPath";
    private static final String EMULATOR = "UseDevelopmentEmulator";
    private static final List<String> PARTS = List.of(ENDPOINT, KEY_NAME, KEY, SIGNATURE, ENTITY, EMULATOR);

    static Address of(TransportSettings url) {
        if (url.hosts().isEmpty() && url.user().isEmpty() && url.password().isPresent()) {
            return parse(url.password().get());
        }
        if (url.hosts().size() != 1 || !url.path().isEmpty()) {
            throw new ConfigurationException(
                    "A Service Bus URL has one host and no path, as in servicebus://NAME.servicebus.windows.net.");
        }
        URI endpoint = endpoint("sb://" + url.hosts().get(0));
        String secret = url.user().isEmpty() && url.password().isEmpty()
                ? null
                : key(url.user().orElse(""), url.password().orElse(""));
        return new Address(endpoint.getHost(), endpoint.getPort(), secret, null, false);
    }

    /** Reads a connection string. Unlike the SDK's, its complaints repeat no part of the text. */
    static Address parse(String connectionString) {
        Map<String, String> parts = new HashMap<>();
        for (String part : connectionString.split(";", -1)) {
            if (!part.isBlank()) {
                String[] pair = part.split("=", 2);
                String name = PARTS.stream()
                        .filter(known -> pair.length == 2 && known.equalsIgnoreCase(pair[0].strip()))
                        .findFirst()
                        .orElseThrow(() -> malformed("a part other than " + String.join(", ", PARTS)));
                if (parts.put(name, pair[1].strip()) != null) {
                    throw malformed(name + " twice");
                }
            }
        }
        String emulator = parts.getOrDefault(EMULATOR, "false").toLowerCase(Locale.ROOT);
        if (!Set.of("true", "false").contains(emulator)) {
            throw malformed("a " + EMULATOR + " that is neither true nor false");
        }
        URI endpoint = endpoint(parts.getOrDefault(ENDPOINT, ""));
        return new Address(
                endpoint.getHost(), endpoint.getPort(), secret(parts), parts.get(ENTITY), emulator.equals("true"));
    }

    private static @Nullable String secret(Map<String, String> parts) {
        boolean hasKey = parts.containsKey(KEY_NAME) || parts.containsKey(KEY);
        String signature = parts.get(SIGNATURE);
        if (signature == null) {
            return hasKey ? key(parts.getOrDefault(KEY_NAME, ""), parts.getOrDefault(KEY, "")) : null;
        }
        if (hasKey || !signature.startsWith(SIGNATURE + " ")) {
            throw malformed(hasKey ? "both a key and a signature" : "a signature that is cut short");
        }
        return SIGNATURE + "=" + signature;
    }

    private static String key(String name, String key) {
        if (name.isBlank() || key.isBlank() || (name + key).contains(";")) {
            throw new ConfigurationException(
                    "Service Bus needs both the name of a shared access policy and its key, with no ';' in either.");
        }
        return KEY_NAME + "=" + name + ";" + KEY + "=" + key;
    }

    private static URI endpoint(String text) {
        try {
            URI endpoint = new URI(text);
            if (endpoint.getHost() != null) {
                return endpoint;
            }
        } catch (URISyntaxException e) {
            // Its message repeats the text, which holds the key if a semicolon is missing.
        }
        throw new ConfigurationException(
                "The Service Bus endpoint is not a host name, such as NAME.servicebus.windows.net.");
    }

    private static ConfigurationException malformed(String what) {
        return new ConfigurationException(
                "The Service Bus connection string has " + what + ". Copy it from the portal again.");
    }

    /** For the SDK. It has no entity, since the SDK would then refuse every other, and all management. */
    Optional<String> connectionString() {
        return Optional.ofNullable(secret)
                .map(signIn -> "%s=sb://%s;%s;%s=%s".formatted(ENDPOINT, this, signIn, EMULATOR, emulator));
    }

    /** The ready-made signature, if that is the secret. */
    Optional<String> signature() {
        return Optional.ofNullable(secret)
                .filter(signIn -> signIn.startsWith(SIGNATURE + "="))
                .map(signIn -> signIn.substring(SIGNATURE.length() + 1));
    }

    @Override
    public String toString() {
        return port < 0 ? host : host + ":" + port;
    }
}
