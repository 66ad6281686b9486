package dev.waybill.pubsub;

import com.google.cloud.pubsub.v1.stub.PublisherStub;
import com.google.pubsub.v1.PublishRequest;
import com.google.pubsub.v1.PubsubMessage;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Sender;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Publishes to one topic. A request holds one ordering key, and Pub/Sub orders requests as they arrive, so each key has
 * one under way at most. No message waits for a timer: a batch is what has gathered while the way was taken.
 */
final class BatchingSender implements Sender {
    private static final int MOST_MESSAGES = 1_000;
    private static final int FULL_BYTES = 1_000_000;
    private static final int MOST_REQUESTS = 256;

    /** How many requests without a key may be under way before only full ones follow. */
    private static final int EAGER_REQUESTS = 4;

    private final String topic;
    private final boolean keyed;

    /** Dead letters have no ordering key, but are at least stored in the order written. */
    private final boolean serial;

    private final PublisherStub client;
    private final Calls calls;
    private final Audience audience;
    private final Duration timeout;

    private final Map<String, Lane> lanes = new HashMap<>();

    /** Oldest first, so that none waits past its deadline for a younger one's request to end. */
    private final Queue<Lane> ready = new PriorityQueue<>(
            (a, b) -> Long.signum(a.deadline().nanoTime() - b.deadline().nanoTime()));

    private int requests;

    private record Waiting(Parcel parcel, PubsubMessage message, int bytes, Deadline deadline) {}

    private record Batch(Lane lane, List<Waiting> items) {}

    BatchingSender(
            String topic,
            Destination destination,
            PublisherStub client,
            Calls calls,
            Audience audience,
            Duration timeout) {
        this.topic = topic;
        this.keyed = destination.keyed();
        this.serial = destination.kind() == Destination.Kind.DEAD_LETTERS;
        this.client = client;
        this.calls = calls;
        this.audience = audience;
        this.timeout = timeout;
    }

    @Override
    public void send(Parcel parcel) {
        String key = keyed ? MessageFormat.orderingKey(parcel.key()) : "";
        PubsubMessage message;
        try {
            message = MessageFormat.write(parcel, key);
        } catch (TransportException e) {
            parcel.failed(e);
            return;
        }
        int bytes = message.getSerializedSize();
        Batch batch;
        synchronized (this) {
            Lane lane = lanes.computeIfAbsent(key, Lane::new);
            lane.waiting.add(new Waiting(parcel, message, bytes, Deadline.after(timeout)));
            lane.bytes += bytes;
            review(lane);
            batch = next();
        }
        start(batch);
    }

    /** What is under way ends by itself, and nothing else is held. */
    @Override
    public void close() {}

    private void start(@Nullable Batch first) {
        for (Batch batch = first; batch != null; batch = next()) {
            if (batch.items().get(0).parcel().allowsNoSubscribers()) {
                publish(batch);
            } else {
                publishIfKept(batch);
            }
        }
    }

    private void publishIfKept(Batch batch) {
        Calls.then(audience.exists(batch.items().get(0).deadline()), (exists, failure) -> {
            if (failure != null) {
                finish(batch, failure);
            } else if (exists) {
                publish(batch);
            } else {
                finish(
                        batch,
                        new TransportException(
                                Fault.NO_SUBSCRIBERS, topic + " has no subscription that would keep it."));
            }
        });
    }

    private void publish(Batch batch) {
        PublishRequest.Builder request = PublishRequest.newBuilder().setTopic(topic);
        batch.items().forEach(item -> request.addMessages(item.message()));
        Calls.then(
                calls.retrying(
                        Action.PUBLISH,
                        topic,
                        client.publishCallable(),
                        request.build(),
                        batch.items().get(0).deadline()),
                (answer, failure) -> finish(
                        batch,
                        failure != null
                                        || answer.getMessageIdsCount()
                                                == batch.items().size()
                                ? failure
                                : new TransportException(
                                        Fault.OUTCOME_UNKNOWN, "Pub/Sub confirmed only part of its batch.")));
    }

    private void finish(Batch batch, @Nullable TransportException failure) {
        if (failure == null) {
            batch.items().forEach(item -> item.parcel().stored(null));
        }
        synchronized (this) {
            if (failure != null) {
                fail(batch, failure);
            }
            requests--;
            batch.lane().requests--;
            review(batch.lane());
        }
        start(next());
    }

    /** Under the lock, so that a key's later parcel either fails here or is sent after the report. */
    private void fail(Batch batch, TransportException failure) {
        List<Waiting> behind = batch.lane().isOrdered() ? batch.lane().takeAll() : List.of();
        batch.items().forEach(item -> item.parcel().failed(failure));
        TransportException unsent = failure.fault() != Fault.OUTCOME_UNKNOWN
                ? failure
                : new TransportException(
                        Fault.UNAVAILABLE, "It was queued behind a message that failed. Publish them again in order.");
        behind.forEach(item -> item.parcel().failed(unsent));
    }

    /** Takes the next batch that may go, if any, and fails those that it is too late for. */
    private synchronized @Nullable Batch next() {
        while (requests < MOST_REQUESTS && !ready.isEmpty()) {
            Lane lane = ready.remove();
            lane.queued = false;
            boolean late = lane.deadline().hasPassed();
            Batch batch = new Batch(lane, lane.takeBatch());
            if (!late && !calls.isClosed()) {
                requests++;
                lane.requests++;
                review(lane);
                return batch;
            }
            fail(
                    batch,
                    late
                            ? new TransportException(
                                    Fault.UNAVAILABLE,
                                    "It waited its turn for the whole sendTimeout of " + Text.of(timeout) + ".")
                            : Calls.closed());
            review(lane);
        }
        return null;
    }

    /** Queues a lane that may send, and forgets one that is idle. */
    private void review(Lane lane) {
        if (lane.waiting.isEmpty()) {
            if (lane.requests == 0) {
                lanes.remove(lane.key, lane);
            }
        } else if (!lane.queued && lane.maySend()) {
            lane.queued = true;
            ready.add(lane);
        }
    }

    /** The messages of one ordering key, or all that have none. */
    private final class Lane {
        private final String key;
        private final Deque<Waiting> waiting = new ArrayDeque<>();
        private long bytes;
        private int requests;
        private boolean queued;

        Lane(String key) {
            this.key = key;
        }

        boolean isOrdered() {
            return !key.isEmpty();
        }

        Deadline deadline() {
            return waiting.getFirst().deadline();
        }

        boolean maySend() {
            if (isOrdered() || serial) {
                return requests == 0;
            }
            return requests < EAGER_REQUESTS || waiting.size() >= MOST_MESSAGES || bytes >= FULL_BYTES;
        }

        /** A batch shares one fate, so all of it needs a group or none does. A large message travels alone. */
        List<Waiting> takeBatch() {
            List<Waiting> batch = new ArrayList<>();
            boolean allowsNoSubscribers = waiting.getFirst().parcel().allowsNoSubscribers();
            long taken = 0;
            do {
                taken += waiting.getFirst().bytes();
                batch.add(waiting.removeFirst());
            } while (!waiting.isEmpty()
                    && batch.size() < MOST_MESSAGES
                    && taken + waiting.getFirst().bytes() <= FULL_BYTES
                    && waiting.getFirst().parcel().allowsNoSubscribers() == allowsNoSubscribers);
            bytes -= taken;
            return batch;
        }

        List<Waiting> takeAll() {
            List<Waiting> all = List.copyOf(waiting);
            waiting.clear();
            bytes = 0;
            return all;
        }
    }
}
