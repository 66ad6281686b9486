package dev.waybill.core.config;

import static dev.waybill.spi.Text.quote;

import dev.waybill.ConfigurationException;
import dev.waybill.Window;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** The engine's own options, with their defaults applied. */
public record Settings(
        String name,
        boolean provision,
        Duration topicWait,
        Duration connectTimeout,
        Duration sendTimeout,
        Duration requestTimeout,
        Duration closeTimeout,
        Duration chainReadyTimeout,
        Duration slowHandlerWarning,
        Window sendWindow,
        Map<String, String> topicBindings,
        Map<String, String> groupBindings) {

    static final Set<String> NAMES = Set.of(
            "name",
            "provision",
            "topicWait",
            "connectTimeout",
            "sendTimeout",
            "requestTimeout",
            "closeTimeout",
            "chainReadyTimeout",
            "slowHandlerWarning",
            "sendWindowMessages",
            "sendWindowBytes");

    private static final Pattern INSTANCE_NAME = Pattern.compile("[A-Za-z0-9._-]{1,64}");

    static Settings from(Options options) {
        return new Settings(
                name(options),
                options.flag("provision").orElse(true),
                options.wait("topicWait").orElse(Duration.ZERO),
                options.timeout("connectTimeout").orElse(Duration.ofSeconds(10)),
                options.timeout("sendTimeout").orElse(Duration.ofSeconds(30)),
                options.timeout("requestTimeout").orElse(Duration.ofSeconds(5)),
                options.timeout("closeTimeout").orElse(Duration.ofSeconds(20)),
                options.wait("chainReadyTimeout").orElse(Duration.ofSeconds(10)),
                options.timeout("slowHandlerWarning").orElse(Duration.ofSeconds(30)),
                new Window(
                        options.number("sendWindowMessages", 1, 1 << 20)
                                .orElse(32_768L)
                                .intValue(),
                        options.size("sendWindowBytes").orElse(16L << 20)),
                bindings(options, Options.BIND_TOPIC),
                bindings(options, Options.BIND_GROUP));
    }

    private static String name(Options options) {
        String name = options.text("name").orElse("waybill");
        if (!INSTANCE_NAME.matcher(name).matches()) {
            throw new ConfigurationException(
                    "The instance name is not allowed. Use 1 to 64 ASCII letters, digits, '.', '-' and '_'.");
        }
        return name;
    }

    private static Map<String, String> bindings(Options options, String prefix) {
        Map<String, String> bindings = new HashMap<>();
        options.family(prefix).forEach((name, target) -> {
            if (name.isEmpty() || target.isBlank()) {
                throw new ConfigurationException(
                        "The option %s is incomplete. Write %s<name in the code>=<name on the broker>."
                                .formatted(quote(prefix + name), prefix));
            }
            bindings.put(name, target.strip());
        });
        return Collections.unmodifiableMap(bindings);
    }
}
