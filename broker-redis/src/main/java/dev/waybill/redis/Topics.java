package dev.waybill.redis;

import static dev.waybill.spi.Text.quote;

import dev.waybill.ConfigurationException;
import dev.waybill.StartAt;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Layout.Keying;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import dev.waybill.spi.TransportSettings;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Finds and creates topics and groups. Calls block. Thread-safe. */
final class Topics {
    static final String MAX_MESSAGE_BYTES = "maxMessageBytes";
    static final String TRIM = "trim";

    private static final int MIB = 1 << 20;

    /** Redis takes 512 MiB. A dead letter must have room for whatever another producer has put in a stream. */
    private static final int LARGEST_LETTER = 500 * MIB;

    private static final int LARGEST_MESSAGE = 256 * MIB;

    private final Nodes nodes;
    private final Limits limits;
    private final Map<String, StoredTopic> found = new ConcurrentHashMap<>();

    /** Whose streams are trimmed. */
    enum Trim {
        OWN,
        ALL,
        NONE
    }

    /** What the options say about topics. */
    record Limits(int maxMessageBytes, Trim trim) {
        static Limits of(TransportSettings settings) {
            long size = settings.size(MAX_MESSAGE_BYTES).orElse(MIB);
            if (size > LARGEST_MESSAGE) {
                throw new ConfigurationException("maxMessageBytes can be 256MiB at most.");
            }
            return new Limits((int) size, settings.choice(TRIM, Trim.class).orElse(Trim.OWN));
        }
    }

    Topics(Nodes nodes, Limits limits) {
        this.nodes = nodes;
        this.limits = limits;
    }

    Layout declare(Destination topic, boolean create) {
        if (topic.kind() == Kind.REPLIES) { // A channel needs no creating.
            return new Layout(Keying.UNKEYED, 1, limits.maxMessageBytes());
        }
        StoredTopic stored = find(topic, create);
        return new Layout(
                stored.keying(),
                stored.streams().size(),
                topic.kind() == Kind.DEAD_LETTERS || topic.kind() == Kind.REDELIVERIES
                        ? LARGEST_LETTER
                        : limits.maxMessageBytes());
    }

    /** The topic as it was last declared, or else as it is now. */
    StoredTopic get(Destination topic) {
        StoredTopic known = found.get(topic.name());
        return known != null ? known : find(topic, false);
    }

    void declareGroup(Destination topic, String group, StartAt start, boolean create) {
        StoredTopic stored = get(topic);
        Reply exists = nodes.call(
                "declare the group " + quote(group) + " on " + stored,
                topic.name(),
                link -> Script.DECLARE_GROUP.run(link, stored.streams(), group, EntryIds.start(start), create));
        if (exists.number() == 0) {
            throw new TransportException(
                    Fault.MISSING,
                    "The group %s does not exist on %s, and provision is false. Declare it ahead."
                            .formatted(quote(group), stored));
        }
    }

    void forget(Destination topic) {
        found.remove(topic.name());
    }

    /** What the layout of a new topic says. */
    static String keying(Destination topic) {
        return topic.keyed() ? "keyed" : "unkeyed";
    }

    static int partitions(Destination topic) {
        return topic.keyed() ? topic.partitions() : 1;
    }

    /** The topic as it is now. */
    StoredTopic find(Destination topic, boolean create) {
        String action = (create ? "find or create" : "find") + " the topic " + quote(topic.name());
        StoredTopic stored = nodes.call(action, topic.name(), link -> find(link, topic, create));
        found.put(topic.name(), stored);
        return stored;
    }

    /** The record comes first and settles any race. Whoever declares the topic next finishes what a crash left. */
    private CompletableFuture<StoredTopic> find(Link link, Destination topic, boolean create) {
        Keys keys = new Keys(topic.name());
        return Script.RECORD_LAYOUT
                .run(link, List.of(keys.layout(), keys.plainStream()), keying(topic), partitions(topic), create)
                .thenCompose(layout -> {
                    StoredTopic stored = describe(topic, keys, layout);
                    return Script.DECLARE_STREAMS
                            .run(link, stored.streams(), create)
                            .thenApply(absent -> {
                                if (!absent.isNull()) {
                                    throw missing(absent.text());
                                }
                                return stored;
                            });
                });
    }

    private StoredTopic describe(Destination topic, Keys keys, Reply layout) {
        if (layout.isNull()) {
            throw missing(topic.name());
        }
        Keying keying = Keying.valueOf(layout.get(0).text().toUpperCase(Locale.ROOT));
        List<String> streams =
                keying == Keying.KEYED ? keys.partitions((int) layout.get(1).number()) : List.of(keys.plainStream());
        boolean trimmed = topic.kind() != Kind.TOPIC
                || limits.trim() == Trim.ALL
                || (limits.trim() == Trim.OWN && keying != Keying.ADOPTED);
        return new StoredTopic(topic.name(), keys, keying, streams, trimmed);
    }

    private static TransportException missing(String stream) {
        return new TransportException(Fault.MISSING, "Redis has no stream " + quote(stream) + ".");
    }
}
