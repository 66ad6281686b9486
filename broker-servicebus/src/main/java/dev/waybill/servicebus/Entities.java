package dev.waybill.servicebus;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;

import com.azure.core.exception.ResourceExistsException;
import com.azure.core.exception.ResourceNotFoundException;
import com.azure.messaging.servicebus.ServiceBusMessageBatch;
import com.azure.messaging.servicebus.ServiceBusSenderAsyncClient;
import com.azure.messaging.servicebus.administration.ServiceBusAdministrationAsyncClient;
import com.azure.messaging.servicebus.administration.models.CreateSubscriptionOptions;
import com.azure.messaging.servicebus.administration.models.SubscriptionProperties;
import com.azure.messaging.servicebus.administration.models.TopicProperties;
import dev.waybill.servicebus.Faults.Action;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Layout.Keying;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/**
 * Finds and creates topics, subscriptions and inboxes. Without the Manage right it goes by the descriptor, and finds
 * out over AMQP what exists. Calls block.
 */
final class Entities {
    /** The Standard tier's limit, and what a Premium entity takes unless it is told otherwise. */
    private static final int STANDARD_BYTES = 256 << 10;

    private static final int PREMIUM_BYTES = 1 << 20;
    private static final int FRAMING_BYTES = 2 << 10;
    private static final int DEAD_LETTER_BYTES = 16 << 10;

    private final Namespace namespace;
    private final ServiceBusAdministrationAsyncClient management;
    private final EntityNames names;
    private final Sessions sessions;
    private final Duration lock;
    private final Blueprints blueprints;

    /** Of the topics that were created keyed. */
    private final Map<String, Integer> partitions = new ConcurrentHashMap<>();

    Entities(Namespace namespace, EntityNames names, Sessions sessions) {
        this.sessions = sessions;
        this.namespace = namespace;
        this.management = namespace.management();
        this.names = names;
        this.lock = namespace.settings().lockDuration();
        this.blueprints = new Blueprints(names, lock);
    }

    Layout declare(Destination topic, boolean create) {
        if (topic.kind() == Kind.REPLIES) { // Its receiver creates it, and a reply to one that has gone is dropped.
            return new Layout(Keying.UNKEYED, 1, limit(topic, STANDARD_BYTES));
        }
        String name = names.entity(topic);
        Layout layout = findOrCreate(
                "the topic " + quote(name),
                create,
                findTopic(name).map(found -> layout(topic, found)),
                Mono.defer(() -> management.createTopic(name, blueprints.topic(topic)))
                        .map(made -> layout(topic, made)),
                probe(topic, name));
        partitions.compute(topic.name(), (same, old) -> layout.keying() == Keying.KEYED ? layout.partitions() : null);
        return layout;
    }

    /** The SDK trips over the description of a queue, which shares its set of names with topics. */
    Mono<TopicProperties> findTopic(String name) {
        return management
                .getTopic(name)
                .onErrorResume(
                        NullPointerException.class,
                        tripped -> management
                                .getQueue(name)
                                .then(Mono.error(() -> new TransportException(
                                        Fault.REFUSED,
                                        "%s is a queue on Service Bus, and Waybill needs a topic. Use another name, or bind this one to a topic."
                                                .formatted(quote(name))))));
    }

    /** How many partitions a declared topic has, if it is used with keys. */
    int partitions(Destination topic) {
        return partitions.getOrDefault(topic.name(), topic.partitions());
    }

    /** Makes sure that a group's subscription exists and suits the descriptor, and returns how long its locks last. */
    Duration declareGroup(Destination topic, String groupName, boolean create) {
        Source group = names.group(topic, groupName);
        CreateSubscriptionOptions options = blueprints.group(topic, groupName);
        String name = requireNonNull(group.subscription());
        return findOrCreate(
                group.toString(),
                create,
                management.getSubscription(group.entity(), name).map(found -> lockOf(topic, group, found)),
                management.createSubscription(group.entity(), name, options).thenReturn(options.getLockDuration()),
                namespace
                        .withoutLink(group, Pulse::beat)
                        .onErrorMap(Action.listen(group)::failed)
                        .then(topic.keyed() ? Mono.empty() : refuseSessions(group))
                        .thenReturn(lock));
    }

    /** Creates an inbox's queue or a broadcast's subscription, which the service deletes once nobody reads it. */
    Source createPrivate(Destination topic) {
        String entity = names.entity(topic);
        boolean inbox = topic.kind() == Kind.REPLIES;
        Source source = inbox ? Source.queue(entity) : Source.subscription(entity, "waybill-" + UUID.randomUUID());
        Mono<?> creation = inbox
                ? management.createQueue(entity, blueprints.inbox())
                : management.createSubscription(entity, source.subscription(), blueprints.broadcast());
        namespace.await(Action.manage("create " + source), creation.onErrorComplete(ResourceExistsException.class));
        return source;
    }

    /** Deletes what {@link #createPrivate} made, or leaves it to expire. */
    Mono<Void> delete(Source source) {
        return (source.subscription() == null
                        ? management.deleteQueue(source.entity())
                        : management.deleteSubscription(source.entity(), source.subscription()))
                .onErrorComplete();
    }

    private <V> V findOrCreate(String what, boolean create, Mono<V> find, Mono<V> make, Mono<V> probe) {
        Action creating = Action.manage("create " + what);
        // The loser of a race hears of a conflict before the winner's entity can be found.
        Mono<V> managed = !create
                ? find
                : find.onErrorResume(
                                ResourceNotFoundException.class,
                                absent -> make.onErrorMap(
                                        failure -> !(failure instanceof ResourceExistsException), creating::failed))
                        .retryWhen(Retry.backoff(5, Duration.ofMillis(100))
                                .filter(ResourceExistsException.class::isInstance)
                                .onRetryExhaustedThrow((spec, last) -> new TransportException(
                                        Fault.REFUSED,
                                        "Could not create " + what + " on Service Bus, since it is being changed.",
                                        last.failure())));
        return namespace.get(
                Action.manage("find " + what),
                managed.onErrorResume(
                        Faults::isUnauthorized,
                        denied -> probe.onErrorMap(
                                failure -> create && Faults.classify(failure) == Fault.MISSING,
                                absent -> creating.failed(denied))));
    }

    /** With the Listen right alone it learns nothing, and the group's subscription is probed next. */
    private Mono<Layout> probe(Destination topic, String name) {
        return Mono.using(
                        () -> namespace.sender(name),
                        ServiceBusSenderAsyncClient::createMessageBatch,
                        namespace::release)
                .map(ServiceBusMessageBatch::getMaxSizeInBytes)
                .onErrorReturn(failure -> Faults.classify(failure) == Fault.DENIED, STANDARD_BYTES)
                .onErrorMap(Action.send(name)::failed)
                .map(bytes -> adopted(topic, bytes));
    }

    /** A plain link would be refused too, but the SDK does not say when one has been accepted. */
    private Mono<Void> refuseSessions(Source group) {
        return sessions.visit(group, "waybill-probe-" + UUID.randomUUID(), session -> Mono.just(true))
                .onErrorComplete()
                .flatMap(granted -> Mono.error(wrongKeying(group, false)));
    }

    private static Layout layout(Destination topic, TopicProperties found) {
        long bytes = Math.max(STANDARD_BYTES, found.getMaxMessageSizeInKilobytes() << 10);
        return Blueprints.marking(found)
                .map(marking -> new Layout(marking.keying(), marking.partitions(), limit(topic, bytes)))
                .orElseGet(() -> adopted(topic, bytes));
    }

    private static Layout adopted(Destination topic, long bytes) {
        return new Layout(Keying.ADOPTED, topic.partitions(), limit(topic, bytes));
    }

    /** The SDK keeps a 64th of a batch in reserve, and a topic's message must fit its dead letter too. */
    private static int limit(Destination topic, long entityBytes) {
        int bytes = (int) Math.min(entityBytes, PREMIUM_BYTES);
        return bytes - bytes / 64 - FRAMING_BYTES - (topic.kind() == Kind.TOPIC ? DEAD_LETTER_BYTES : 0);
    }

    private static Duration lockOf(Destination topic, Source group, SubscriptionProperties found) {
        if (found.isSessionRequired() != topic.keyed()) {
            throw wrongKeying(group, topic.keyed());
        }
        return found.getLockDuration();
    }

    private static TransportException wrongKeying(Source group, boolean keyed) {
        return new TransportException(
                Fault.REFUSED,
                keyed
                        ? "Keys need sessions, and " + group
                                + " has none. Use a new group, or remove keyed() or keyedBy(...)."
                        : "There are sessions on " + group
                                + ". Add keyed() or keyedBy(...) to the descriptor, or use a new group.");
    }
}
