package dev.waybill.events;

import static dev.waybill.events.IntegrationEventRejectedException.Reason.MALFORMED;
import static dev.waybill.events.IntegrationEventRejectedException.Reason.TYPE_MISMATCH;
import static dev.waybill.events.IntegrationEventRejectedException.forGood;
import static dev.waybill.spi.Text.quote;
import static java.util.stream.Collectors.joining;

import dev.waybill.CodecException;
import dev.waybill.ConfigurationException;
import dev.waybill.IngressBehavior;
import dev.waybill.Message;
import dev.waybill.MessageHandler;
import dev.waybill.Topic;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A group's one handler on a topic. Sharing a subscription is what keeps a key's events in order across types. */
final class TopicRouter implements MessageHandler<byte[]> {
    private final EventType<?> first;
    private final Topic<byte[]> topic;
    private final boolean ignoresOthers;
    private final Map<String, Route<?>> routes = new HashMap<>();
    private final @Nullable Route<?> adopter;
    private final String coverage;

    /** Takes the routes of one topic, and refuses those that cannot share it. */
    TopicRouter(List<Route<?>> all, boolean ignoresOthers) {
        this.first = all.get(0).type();
        this.ignoresOthers = ignoresOthers;
        Topic<byte[]> bodies =
                Topic.bytes(first.topic().name()).partitions(first.topic().partitions());
        this.topic = first.topic().isKeyed() ? bodies.keyed() : bodies;
        Route<?> adopting = null;
        for (Route<?> route : all) {
            if (route.type().topic().isKeyed() != topic.isKeyed()) {
                throw clash(first, route, "only one of them is keyed. Key both or neither");
            }
            Route<?> earlier = routes.put(route.type().name(), route);
            if (earlier != null) {
                throw clash(
                        earlier.type(), route, "a group has one handler for each type. Keep the newest, and upcast");
            }
            if (route.type().reading().adopted().isPresent()) {
                if (adopting != null) {
                    throw clash(adopting.type(), route, "both adopt its untyped messages. Choose one");
                }
                adopting = route;
            }
        }
        this.adopter = adopting;
        this.coverage =
                all.stream().map(route -> route.reader().coverage()).sorted().collect(joining(", "));
    }

    Topic<byte[]> topic() {
        return topic;
    }

    /** Says which messages this handles. It is equal for two routers exactly if they handle the same ones. */
    String coverage() {
        return coverage;
    }

    /** The engine calls no handler for a message with no body. Its type still decides if it is ignored or rejected. */
    void routeBodiless(Message<?> message, IngressBehavior.Chain chain) throws Exception {
        try {
            chain.proceed();
        } catch (CodecException e) {
            if (message.encoded().body() != null) {
                throw e;
            }
            route(message);
        }
    }

    @Override
    public void handle(Message<byte[]> message) throws Exception {
        route(message);
    }

    private void route(Message<?> message) throws Exception {
        String type = message.attribute(Envelope.TYPE).orElse("");
        boolean untyped = type.isEmpty()
                || (type.equals(topic.name())
                        && message.attribute(Envelope.VERSION).isEmpty());
        Route<?> route = untyped ? adopter : routes.get(type);
        if (route != null) {
            route.handle(message);
        } else if (untyped) {
            throw forGood(
                    first, MALFORMED, "it is untyped. Publish it as an event, or read it with adoptingUntyped.", null);
        } else if (!ignoresOthers) {
            String problem = "its type is %s, and this group reads %s. Add a handler, or use ignoringOtherTypes."
                    .formatted(quote(type), coverage);
            throw forGood(first, TYPE_MISMATCH, problem, null);
        }
    }

    private static ConfigurationException clash(EventType<?> one, Route<?> other, String problem) {
        return new ConfigurationException("%s and %s share the topic %s, but %s."
                .formatted(one, other.type(), one.topic().name(), problem));
    }

    record Route<T>(EventReader<T> reader, EventHandler<T> handler) {

        EventTypeValue<T> type() {
            return reader.type();
        }

        void handle(Message<?> message) throws Exception {
            handler.handle(reader.read(message));
        }
    }
}
