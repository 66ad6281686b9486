package dev.waybill.pubsub;

import com.google.api.gax.rpc.StatusCode.Code;
import com.google.cloud.pubsub.v1.stub.SubscriberStub;
import com.google.protobuf.Timestamp;
import com.google.pubsub.v1.DeleteSubscriptionRequest;
import com.google.pubsub.v1.GetSubscriptionRequest;
import com.google.pubsub.v1.SeekRequest;
import com.google.pubsub.v1.Subscription;
import dev.waybill.MessagingNotSupportedException;
import dev.waybill.StartAt;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds, creates and deletes subscriptions. Thread-safe. */
final class Subscriptions {
    private static final Logger LOG = LoggerFactory.getLogger(Subscriptions.class);
    private static final String DELETED_TOPIC = "_deleted-topic_";

    private final SubscriberStub client;
    private final Calls calls;
    private final Topics topics;
    private final Names names;
    private final Blueprints blueprints;
    private final boolean emulated;
    private final Duration timeout;

    Subscriptions(SubscriberStub client, Calls calls, Topics topics, Names names, boolean emulated, Duration timeout) {
        this.client = client;
        this.calls = calls;
        this.topics = topics;
        this.names = names;
        this.blueprints = new Blueprints(names, emulated);
        this.emulated = emulated;
        this.timeout = timeout;
    }

    /**
     * Makes sure of a group's subscription. Unless it may be created, one that may not be looked at is left for the
     * first pull to find: the right to consume is enough.
     *
     * @return whether it was seen
     */
    boolean declare(Destination topic, String group, StartAt start, boolean create) {
        String name = names.subscription(topic, group);
        Optional<Subscription> found = create
                ? Optional.of(Calls.awaitUnless(Code.NOT_FOUND, get(name))
                        .orElseGet(() ->
                                create(blueprints.group(topic, group), start).orElseGet(() -> Calls.await(get(name)))))
                : findProvisioned(name, topic);
        found.ifPresent(subscription -> checkServes(subscription, topic));
        return found.isPresent();
    }

    private Optional<Subscription> findProvisioned(String name, Destination topic) {
        try {
            return Calls.awaitUnless(Code.PERMISSION_DENIED, get(name));
        } catch (TransportException e) {
            if (e.fault() != Fault.MISSING) {
                throw e;
            }
            throw new TransportException(
                    Fault.MISSING,
                    "The subscription %s does not exist, and provision is false. Create it on %s%s."
                            .formatted(name, names.topic(topic), topic.keyed() ? ", with message ordering" : ""),
                    e);
        }
    }

    /** Creates a subscription that expires if its process dies, and returns its name. */
    String createPrivate(Destination topic, StartAt start) {
        Subscription subscription = blueprints.privateCopy(topic);
        create(subscription, start);
        return subscription.getName();
    }

    /** Blocks until it is gone. One that is absent counts as deleted. */
    void delete(String name) {
        Calls.awaitUnless(Code.NOT_FOUND, deletion(name));
    }

    /** Starts to delete a subscription. A failure is only logged. */
    CompletableFuture<?> discard(String name) {
        CompletableFuture<?> call = deletion(name);
        Calls.then(call, (nothing, failure) -> {
            if (failure != null && failure.fault() != Fault.MISSING) {
                LOG.warn("A subscription that is no longer needed may be left behind. {}", failure.getMessage());
            }
        });
        return call;
    }

    private CompletableFuture<?> deletion(String name) {
        DeleteSubscriptionRequest request =
                DeleteSubscriptionRequest.newBuilder().setSubscription(name).build();
        return calls.retrying(
                Action.DELETE_SUBSCRIPTION,
                name,
                client.deleteSubscriptionCallable(),
                request,
                Deadline.after(timeout));
    }

    /** The group that the labels of a subscription with a hashed name spell. It blocks. */
    Optional<String> labelledGroup(String name) {
        return Names.isHashed(name)
                ? Calls.awaitUnless(Code.NOT_FOUND, get(name)).map(Blueprints::labelledGroup)
                : Optional.empty();
    }

    /** Whether a subscription has outlived its topic, which no pull reveals. False if that cannot be told. */
    CompletableFuture<Boolean> isOrphan(String name) {
        return get(name)
                .handle((found, failure) -> failure == null && found.getTopic().equals(DELETED_TOPIC));
    }

    private CompletableFuture<Subscription> get(String name) {
        GetSubscriptionRequest request =
                GetSubscriptionRequest.newBuilder().setSubscription(name).build();
        return calls.retrying(
                Action.GET_SUBSCRIPTION, name, client.getSubscriptionCallable(), request, Deadline.after(timeout));
    }

    /** Empty if it exists already. */
    private Optional<Subscription> create(Subscription subscription, StartAt start) {
        String name = subscription.getName();
        Optional<Instant> past = past(subscription.getTopic(), start);
        Optional<Subscription> created = Calls.awaitUnless(
                Code.ALREADY_EXISTS,
                calls.retrying(
                        Action.CREATE_SUBSCRIPTION,
                        name,
                        client.createSubscriptionCallable(),
                        subscription,
                        Deadline.after(timeout)));
        // A private one that exists was made by an earlier attempt of this same call.
        if (created.isPresent() || Names.isPrivate(name)) {
            past.ifPresent(time -> seek(name, time));
        }
        return created;
    }

    /** The time to go back to, if the start is earlier than a new subscription's own. */
    private Optional<Instant> past(String topic, StartAt start) {
        if (start instanceof StartAt.Time at && at.time().isBefore(Instant.now())) {
            if (!topics.retains(topic)) {
                throw new MessagingNotSupportedException(
                        "Pub/Sub",
                        "start in the past on " + topic + " unless it sees that the topic has message retention");
            }
            return Optional.of(at.time().isBefore(Instant.EPOCH) ? Instant.EPOCH : at.time());
        }
        // The emulator gives a new subscription all that its topic retains, unasked.
        boolean back = start == StartAt.Edge.EARLIEST && !emulated && topics.retains(topic);
        return back ? Optional.of(Instant.EPOCH) : Optional.empty();
    }

    private void seek(String name, Instant time) {
        SeekRequest request = SeekRequest.newBuilder()
                .setSubscription(name)
                .setTime(
                        Timestamp.newBuilder().setSeconds(time.getEpochSecond()).setNanos(time.getNano()))
                .build();
        try {
            Calls.await(calls.retrying(Action.CONSUME, name, client.seekCallable(), request, Deadline.after(timeout)));
        } catch (TransportException e) {
            Deadline.after(timeout)
                    .await(discard(name)); // Or the next try would find it, and start in the wrong place.
            throw Action.code(e) == Code.UNIMPLEMENTED
                    ? new MessagingNotSupportedException("emulated Pub/Sub", "start in the past on a keyed topic")
                    : e;
        }
    }

    private void checkServes(Subscription found, Destination topic) {
        String name = found.getName();
        String wanted = names.topic(topic);
        if (found.getTopic().equals(DELETED_TOPIC) || found.getDetached()) {
            throw refusal(
                    "The subscription %s was cut off from its topic, and gets nothing new. It may still hold messages. Delete it, so that it can be created again."
                            .formatted(name));
        }
        // A project has a number as well as an id, so only the topic's own name can be compared.
        if (!Names.id(found.getTopic()).equals(Names.id(wanted))) {
            throw refusal(
                    "The subscription %s belongs to %s, and not to %s. Use another group, or bind this one to another subscription."
                            .formatted(name, found.getTopic(), wanted));
        }
        if (topic.keyed() && !found.getEnableMessageOrdering()) {
            throw refusal(
                    "The subscription %s lacks message ordering, which a keyed topic needs and which cannot be added. Use a new group, or a descriptor without a key."
                            .formatted(name));
        }
    }

    private static TransportException refusal(String message) {
        return new TransportException(Fault.REFUSED, message);
    }
}
