package dev.waybill.servicebus;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.spi.Destination;
import dev.waybill.spi.NativeNames;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Fits Waybill's names to Service Bus, which ignores letter case and wants a letter or digit at each end. This is part
 * of the stored format.
 */
final class EntityNames {
    static final int LONGEST_TOPIC = 260;
    static final int LONGEST_SUBSCRIPTION = 50;

    private static final Pattern LEGAL = Pattern.compile("[a-z0-9]([a-z0-9._-]*[a-z0-9])?");
    private static final Pattern HASHED = Pattern.compile(".*--[0-9a-f]{16}");

    private final Predicate<String> bound;

    EntityNames(Predicate<String> bound) {
        this.bound = bound;
    }

    /** The name of the topic, or for an inbox of the queue. */
    String entity(Destination topic) {
        return topic(topic.name());
    }

    String topic(String name) {
        return fit(name, LONGEST_TOPIC);
    }

    /** A topic's name as the service lists it. */
    static String folded(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    Source group(Destination topic, String group) {
        return Source.subscription(entity(topic), fit(group, LONGEST_SUBSCRIPTION));
    }

    /** A name that looks hashed is hashed too, so that it cannot be another's. */
    private String fit(String name, int longest) {
        if (bound.test(name)
                || (name.length() <= longest
                        && LEGAL.matcher(name).matches()
                        && !HASHED.matcher(name).matches())) {
            return name;
        }
        String hash = "--" + NativeNames.hash(name.getBytes(UTF_8));
        String readable = folded(name).replaceFirst("^(?![a-z0-9])", "x");
        return readable.substring(0, Math.min(readable.length(), longest - hash.length())) + hash;
    }
}
