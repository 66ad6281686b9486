package dev.waybill.pubsub;

import static dev.waybill.spi.Text.quote;

import dev.waybill.ConfigurationException;
import dev.waybill.spi.TransportSettings;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a URL points.
 *
 * @param address the server, unless it is the client's default
 */
record Target(String project, Optional<Address> address, boolean isEmulator) {
    static final String EMULATOR = "emulator";
    static final String ENDPOINT = "endpoint";
    static final String EMULATOR_VARIABLE = "PUBSUB_EMULATOR_HOST";

    private static final Pattern PROJECT = Pattern.compile("([a-z0-9.-]+:)?[a-z0-9][a-z0-9_-]*");

    static Target of(TransportSettings settings, Map<String, String> environment) {
        String project = String.join(",", settings.hosts()).toLowerCase(Locale.ROOT);
        if (!PROJECT.matcher(project).matches() || !settings.path().isEmpty()) {
            throw new ConfigurationException(
                    "A Pub/Sub URL names one project id and nothing else, as in pubsub://my-project or pubsub://my-project?emulator=localhost:8085.");
        }
        if (project.matches(".*:[0-9]+")) {
            throw new ConfigurationException(
                    "A Pub/Sub URL names a project, and no server. For an emulator, write pubsub://my-project?emulator=%s."
                            .formatted(project));
        }
        if (settings.user().isPresent() || settings.password().isPresent()) {
            throw new ConfigurationException(
                    "Pub/Sub takes no user or password. Use Application Default Credentials, or supply others with a PubSubCustomizer.");
        }
        if (!settings.natives().isEmpty()) {
            throw new ConfigurationException(
                    "Pub/Sub's client has no named settings for native. options to set. Use a PubSubCustomizer.");
        }
        Optional<Address> emulator = settings.text(EMULATOR).map(text -> Address.parse(EMULATOR, text, 8085));
        Optional<Address> endpoint = settings.text(ENDPOINT).map(text -> Address.parse(ENDPOINT, text, 443));
        if (emulator.isPresent() && endpoint.isPresent()) {
            throw new ConfigurationException("The options emulator and endpoint both name a server. Keep one.");
        }
        // As in Google's own clients, the variable keeps a production URL away from production.
        Optional<Address> local = emulator.or(() -> Optional.ofNullable(environment.get(EMULATOR_VARIABLE))
                .filter(text -> !text.isBlank())
                .map(text -> Address.parse(EMULATOR_VARIABLE, text, 8085)));
        return new Target(project, local.or(() -> endpoint), local.isPresent());
    }

    @Override
    public String toString() {
        return (isEmulator ? "the Pub/Sub emulator" : "Pub/Sub")
                + address.map(at -> " at " + at).orElse("");
    }

    record Address(String host, int port) {
        /** An IPv6 address may lack its brackets, since gcloud prints it so. */
        private static final Pattern FORM = Pattern.compile(
                "(?:https?://)?(?:([\\w.-]+)|\\[([0-9a-f:]+)]|([0-9a-f]*:[0-9a-f:]+)(?=:))(?::([0-9]{1,5}))?/?");

        static Address parse(String setting, String text, int defaultPort) {
            Matcher parts = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
            if (parts.matches()) {
                int port = parts.group(4) == null ? defaultPort : Integer.parseInt(parts.group(4));
                if (port > 0 && port <= 0xFFFF) {
                    return new Address(parts.group(parts.start(1) >= 0 ? 1 : parts.start(2) >= 0 ? 2 : 3), port);
                }
            }
            throw new ConfigurationException("%s must be host:port, but is %s.".formatted(setting, quote(text)));
        }

        @Override
        public String toString() {
            return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
        }
    }
}
