package dev.waybill;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.waybill.spi.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * What a subscription reads: one {@link Topic}, several, or all whose names match a pattern. A group has its own
 * position and dead letters on each, and {@link Message#topic()} says where a message came from.
 *
 * @param <T> the payload type
 */
public sealed interface Topics<T> permits Topic, Topics.Listed, Topics.Matching {
    /** Several topics, each with its own keying, codec and validator. */
    @SafeVarargs
    @SuppressWarnings("varargs") // The array is only copied.
    static <T> Topics<T> of(Topic<? extends T>... topics) {
        return new Listed<T>(List.of(topics));
    }

    /** The topics whose whole names match, read with the broker's codec; see {@link Matching}. */
    static <T> Topics<T> matching(String regex, Class<T> type) {
        return matching(regex, name -> Topic.of(name, type));
    }

    /**
     * The topics whose whole names match; see {@link Matching}.
     *
     * @param describe gives a topic's descriptor, such as {@code Topic::bytes}. Its keying is taken from the broker
     */
    static <T> Topics<T> matching(String regex, Function<String, Topic<T>> describe) {
        try {
            return new Matching<>(Pattern.compile(regex), describe);
        } catch (PatternSyntaxException e) {
            throw new ConfigurationException(
                    "The pattern %s is no regular expression: %s. For any ending write .* and not *."
                            .formatted(quote(regex), Text.printable(e.getDescription())),
                    e);
        }
    }

    /**
     * Several topics.
     *
     * @param topics at least one, and each name once
     * @param <T> the payload type
     */
    record Listed<T>(List<Topic<? extends T>> topics) implements Topics<T> {
        /** Checks and copies the list. */
        public Listed {
            topics = List.copyOf(topics);
            if (topics.isEmpty()) {
                throw new ConfigurationException("A subscription needs a topic. Name at least one.");
            }
            Set<String> names = new HashSet<>();
            for (Topic<?> topic : topics) {
                if (!names.add(topic.name())) {
                    throw new ConfigurationException("The topic " + topic.name() + " is named twice. Remove one.");
                }
            }
        }
    }

    /**
     * The topics whose names match, of which there may be none yet. One that is created later is picked up within a few
     * seconds, from the oldest message that it holds, and one that is deleted is dropped. Waybill's own never match.
     *
     * @param pattern must match the whole name
     * @param describe gives a topic's descriptor, on any thread
     * @param <T> the payload type
     */
    record Matching<T>(Pattern pattern, Function<String, Topic<T>> describe) implements Topics<T> {
        /** Checks that both are there. */
        public Matching {
            requireNonNull(pattern, "pattern");
            requireNonNull(describe, "describe");
        }
    }
}
