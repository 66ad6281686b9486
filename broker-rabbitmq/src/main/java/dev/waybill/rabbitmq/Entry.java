package dev.waybill.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Locale;
import java.util.Optional;

/**
 * Something that the catalog lists. Its text is part of the stored format.
 *
 * @param group empty unless it is a group
 */
record Entry(Type type, String topic, String group) {
    /** What it is. */
    enum Type {
        /** An application's topic. */
        TOPIC,
        /** A topic that is only a queue. */
        QUEUE,
        /** A group with queues of Waybill's. */
        GROUP,
        /** A group that is bound to the queue of its name. */
        BOUND
    }

    static Entry topic(String name) {
        return new Entry(Type.TOPIC, name, "");
    }

    static Entry queue(String name) {
        return new Entry(Type.QUEUE, name, "");
    }

    /** Empty for anything but an entry's {@link #text()}. */
    static Optional<Entry> parse(String text) {
        String[] words = text.split(" ", 3);
        try {
            return Optional.of(new Entry(
                            Type.valueOf(words[0].toUpperCase(Locale.ROOT)),
                            words.length > 1 ? URLDecoder.decode(words[1], UTF_8) : "",
                            words.length > 2 ? URLDecoder.decode(words[2], UTF_8) : ""))
                    .filter(Entry::isWhole);
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    boolean isGroup() {
        return type == Type.GROUP || type == Type.BOUND;
    }

    String text() {
        return type.name().toLowerCase(Locale.ROOT) + " " + URLEncoder.encode(topic, UTF_8)
                + (isGroup() ? " " + URLEncoder.encode(group, UTF_8) : "");
    }

    private boolean isWhole() {
        return !topic.isEmpty() && group.isEmpty() != isGroup();
    }
}
