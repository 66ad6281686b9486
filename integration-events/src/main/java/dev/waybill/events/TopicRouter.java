package dev.waybill.events;

import static dev.waybill.events.IntegrationEventRejectedException.Reason.MALFORMED;
import static dev.waybill.events.IntegrationEventRejectedException.Reason.TYPE_MISMATCH;
import static dev.waybill.events.IntegrationEventRejectedException.forGood;
import static dev.waybill.spi.Text.quote;
import static java.util.stream.Collectors.joining;

import dev.waybill.Codec;
import dev.waybill.ConfigurationException;
import dev.waybill.Message;
import dev.waybill.Topic;
import dev.waybill.Topics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the messages of a topic, or of a pattern's topics, as events of a group's types. Sharing a subscription is what
 * keeps a key's events in order across types.
 */
final class TopicRouter {
    // No copy is needed, since the body goes to the type's own codec, which must not change it.
    private static final Codec<byte[]> UNREAD = Codec.of(Codec.bytes().contentType(), body -> body, body -> body);

    private final Topics<byte[]> topics;
    private final List<EventReader<?>> readers;
    private final boolean ignoresOthers;
    private final Map<String, EventReader<?>> byType = new HashMap<>();
    private final @Nullable EventReader<?> adopter;
    private final String coverage;

    /** Refuses types that cannot share a subscription. */
    TopicRouter(Topics<byte[]> topics, List<EventReader<?>> readers, boolean ignoresOthers) {
        this.topics = topics;
        this.readers = List.copyOf(readers);
        this.ignoresOthers = ignoresOthers;
        EventReader<?> adopting = null;
        for (EventReader<?> reader : readers) {
            if (topics instanceof Topic<?> topic && reader.type().topic().isKeyed() != topic.isKeyed()) {
                throw clash(readers.get(0), reader, "only one of them is keyed. Key both or neither");
            }
            EventReader<?> earlier = byType.put(reader.type().name(), reader);
            if (earlier != null) {
                throw clash(earlier, reader, "a group has one handler for each type. Keep the newest, and upcast");
            }
            if (reader.type().reading().adopted().isPresent()) {
                if (adopting != null) {
                    throw clash(adopting, reader, "both adopt its untyped messages. Choose one");
                }
                adopting = reader;
            }
        }
        this.adopter = adopting;
        this.coverage = readers.stream().map(EventReader::coverage).sorted().collect(joining(", "));
    }

    /** A topic whose payloads are its bodies. */
    static Topic<byte[]> bodies(String name) {
        return Topic.bytes(name).codec(UNREAD);
    }

    /** As {@link #bodies(String)}, with another descriptor's layout. */
    static Topic<byte[]> bodies(Topic<?> topic) {
        Topic<byte[]> bodies = bodies(topic.name()).partitions(topic.partitions());
        return topic.isKeyed() ? bodies.keyed() : bodies;
    }

    /** One topic, or a pattern. */
    Topics<byte[]> topics() {
        return topics;
    }

    /** The topic's name, or the pattern. */
    String name() {
        return topics instanceof Topics.Matching<?> matching
                ? matching.pattern().pattern()
                : ((Topic<?>) topics).name();
    }

    /** Says which messages this reads. It is equal for two routers exactly if they read the same ones. */
    String coverage() {
        return coverage;
    }

    /** Picks out the handlers of this router's types, by the types' names. */
    <H> Map<String, H> select(Map<EventReader<?>, H> handlers) {
        Map<String, H> own = new HashMap<>();
        byType.forEach((type, reader) -> own.compute(type, (name, absent) -> handlers.get(reader)));
        return own;
    }

    /**
     * The event in a message, or null if it is to be ignored.
     *
     * @param <T> a supertype of every reader's payload
     * @throws IntegrationEventRejectedException if it is neither
     */
    @SuppressWarnings("unchecked") // An event only gives its payload out.
    <T> @Nullable ReceivedEvent<T> read(Message<?> message) throws InterruptedException {
        String type = message.attribute(Envelope.TYPE).orElse("");
        boolean untyped = type.isEmpty()
                || (type.equals(message.topic())
                        && message.attribute(Envelope.VERSION).isEmpty());
        EventReader<?> reader = untyped ? adopter : byType.get(type);
        if (reader != null) {
            return (ReceivedEvent<T>) reader.read(message);
        }
        EventType<?> expected = readers.get(0).type();
        if (untyped) {
            String problem = "it is untyped. Publish it as an event, or read it with adoptingUntyped.";
            throw forGood(message, expected, MALFORMED, problem, null);
        }
        if (!ignoresOthers) {
            String problem = "its type is %s, and this group reads %s. Add a handler, or use ignoringOtherTypes."
                    .formatted(quote(type), coverage);
            throw forGood(message, expected, TYPE_MISMATCH, problem, null);
        }
        return null;
    }

    private ConfigurationException clash(EventReader<?> one, EventReader<?> other, String problem) {
        return new ConfigurationException(
                "%s and %s share the topic %s, but %s.".formatted(one.type(), other.type(), name(), problem));
    }
}
