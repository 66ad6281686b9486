package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.spi.Deadline;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import io.nats.client.Message;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.ConsumerInfo;
import io.nats.client.support.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Pulls from one consumer over one link, and keeps count of what it has asked for. Used by its receiver's thread. */
final class Feed {
    /** Shorter than a lease, so that a stalled owner's pull is over before it has a successor. */
    static final Duration EXPIRY = Duration.ofSeconds(5);

    private static final Duration SILENCE = EXPIRY.plusSeconds(1);
    private static final Duration RETRY = Duration.ofMillis(250);
    private static final Duration CHECK_PERIOD = Duration.ofSeconds(15);
    private static final Duration CHECK_TIMEOUT = Duration.ofSeconds(2);
    private static final int SUBJECT_ROOM = 4096;

    private final Api api;
    private final StoredTopic topic;
    private final String consumer;
    private final int largestPull;
    private final int shard;
    private final Buffer buffer;
    private final PollingReceiver receiver;
    private final Queue<Message> arrived = new ConcurrentLinkedQueue<>();
    private final String inbox;
    private final Runnable unsubscribe;
    private final boolean watchesRetention;
    private int awaited;
    private Deadline silent = Deadline.after(SILENCE);
    private Deadline nextPull = Deadline.after(Duration.ZERO);
    private Deadline nextCheck = Deadline.after(CHECK_PERIOD);
    private @Nullable CompletableFuture<ConsumerInfo> check;
    private ConsumerInfo info;

    /** While checks go unanswered, when to stop waiting for a consumer that is offline. */
    private @Nullable Deadline hopeless;

    private long consumerSequence;

    /** The last message's place in the stream, or -1 if it was a redelivery. */
    private long streamSequence;

    private boolean hasGap;

    /** @param info the consumer as it is now, which tells where its deliveries go on from */
    Feed(Api api, StoredTopic topic, ConsumerInfo info, int shard, Buffer buffer, PollingReceiver receiver) {
        ConsumerConfiguration config = info.getConsumerConfiguration();
        this.api = api;
        this.topic = topic;
        this.info = info;
        this.consumer = info.getName();
        this.largestPull = config.getMaxBatch() > 0 ? (int) config.getMaxBatch() : Integer.MAX_VALUE;
        this.shard = shard;
        this.buffer = buffer;
        this.receiver = receiver;
        this.consumerSequence = info.getDelivered().getConsumerSequence();
        this.streamSequence = info.getDelivered().getStreamSequence();
        this.watchesRetention = topic.mayOvertake()
                && (config.getFilterSubject() == null
                        || topic.config().getSubjects().equals(List.of(config.getFilterSubject())));
        this.inbox = api.link().newInbox();
        this.unsubscribe = api.link().subscribe(inbox, message -> {
            arrived.add(message);
            receiver.ring();
        });
    }

    Link link() {
        return api.link();
    }

    /** The consumer as it was last seen. */
    ConsumerInfo info() {
        return info;
    }

    void seen(ConsumerInfo latest) {
        info = latest;
    }

    /** Whether some of the consumer's deliveries went elsewhere, or were lost on the way. */
    boolean hasGap() {
        return hasGap;
    }

    /** Whether nothing has been asked for in so long that the server sees no sign of life. */
    boolean isIdle() {
        return silent.hasPassed();
    }

    /**
     * The next message that has arrived, or null.
     *
     * @throws TransportException {@code MISSING} if the consumer has been deleted
     */
    @Nullable
    NatsDelivery next() {
        for (Message message = arrived.poll(); message != null; message = arrived.poll()) {
            if (message.isStatusMessage()) {
                onStatus(message);
            } else {
                awaited = Math.max(0, awaited - 1);
                return follow(read(message));
            }
        }
        if (awaited > 0 && silent.hasPassed()) {
            doubt(); // A pull is dropped without a word when its consumer moves or goes.
        }
        if (check != null && check.isDone() && arrived.isEmpty()) {
            finishCheck(check);
        }
        return null;
    }

    /** Asks for more once no more than half of {@code room} is on its way, so that the server need not wait for us. */
    void pull(int room) {
        // Server 2.9 sets a redelivery aside if it does not fit in max_bytes. So the count is chosen to end the pull,
        // and the bytes only stop a sudden run of large messages.
        pull(room, Math.max(2 * buffer.bytes(), api.link().maxPayload() + SUBJECT_ROOM));
    }

    /** As {@link #pull(int)}, with a limit on the bytes, or 0 for none. */
    void pull(int room, long maxBytes) {
        if (room <= 0 || awaited > room / 2 || check != null || !nextPull.hasPassed()) {
            return;
        }
        if (awaited == 0 && nextCheck.hasPassed()) {
            startCheck();
            return;
        }
        int count = Math.min(room - awaited, largestPull);
        String request = Api.json(Map.of("batch", count, "max_bytes", maxBytes, "expires", EXPIRY.toNanos()));
        api.link().publish(Api.pullSubject(topic.stream(), consumer), inbox, null, request.getBytes(UTF_8));
        awaited += count;
        silent = Deadline.after(SILENCE);
    }

    /** Ends the pulls. What is on its way stays unacknowledged. */
    void close() {
        unsubscribe.run();
    }

    /** Ends the pulls, and returns what they brought that {@link #next()} has not, some of it twice. */
    List<NatsDelivery> drain(Duration timeout) {
        List<Message> rest = new ArrayList<>();
        if (awaited > 0) {
            rest.addAll(api.link().drain(inbox, unsubscribe, () -> awaitLull(timeout), timeout));
        }
        rest.addAll(arrived);
        return rest.stream()
                .filter(message -> !message.isStatusMessage())
                .map(this::read)
                .toList();
    }

    /**
     * Server 2.9 sets a redelivery aside for a whole lease if its pull ends just then, so a run of them is waited out.
     */
    private void awaitLull(Duration timeout) {
        Deadline deadline = Deadline.after(timeout).share(50);
        long delivered = -1;
        long before;
        do {
            before = delivered;
            info = Faults.await(api.within(timeout).consumer(topic.stream(), consumer));
            delivered = info.getDelivered().getConsumerSequence();
        } while (delivered != before && info.getNumWaiting() > 0 && arrived.size() < awaited && !deadline.hasPassed());
    }

    private NatsDelivery read(Message message) {
        int partition = topic.isPartitioned() ? Address.partitionOf(message.getSubject()) : 0;
        return NatsDelivery.of(message, shard, partition);
    }

    private NatsDelivery follow(NatsDelivery delivery) {
        boolean follows = delivery.consumerSequence() == consumerSequence + 1;
        boolean isFirst = delivery.deliveries() == 1;
        if (watchesRetention && follows && isFirst && streamSequence >= 0 && delivery.sequence() > streamSequence + 1) {
            receiver.ownership.trimmed(topic.removed(streamSequence + 1, delivery.sequence() - 1));
        }
        hopeless = null;
        hasGap |= !follows;
        consumerSequence = delivery.consumerSequence();
        streamSequence = isFirst ? delivery.sequence() : -1;
        buffer.measure(delivery);
        return delivery;
    }

    private void onStatus(Message message) {
        Status status = message.getStatus();
        String words = String.valueOf(status.getMessage());
        String unsent = message.hasHeaders() ? message.getHeaders().getFirst("Nats-Pending-Messages") : null;
        if (unsent != null) {
            awaited = Math.max(0, awaited - Integer.parseInt(unsent));
        } else if (status.getCode() == Status.BAD_REQUEST_CODE || words.startsWith("Exceeded MaxRequest")) {
            throw new TransportException(
                    Fault.REFUSED,
                    "NATS refused a pull from %s (%s). Remove that limit from the consumer."
                            .formatted(Api.describe(topic.stream(), consumer), Text.printable(words)));
        } else {
            doubt();
        }
    }

    /** Writes off the pulls, and has the consumer looked at before the next. */
    private void doubt() {
        awaited = 0;
        nextPull = Deadline.after(RETRY);
        if (check == null) {
            startCheck();
        }
    }

    /** No pull is open during a check, so whatever the consumer has delivered by then should be here. */
    private void startCheck() {
        nextCheck = Deadline.after(CHECK_PERIOD);
        check = api.within(CHECK_TIMEOUT).consumer(topic.stream(), consumer);
        var unused = check.whenComplete((answer, failure) -> receiver.ring());
    }

    private void finishCheck(CompletableFuture<ConsumerInfo> done) {
        check = null;
        try {
            info = Faults.await(done);
            hopeless = null;
            hasGap |= info.getDelivered().getConsumerSequence() != consumerSequence;
        } catch (TransportException e) {
            Faults.unlessPassing(e);
            if (hopeless == null) {
                hopeless = Deadline.after(CHECK_PERIOD);
            } else if (hopeless.hasPassed() && api.link().isUp()) {
                throw e; // So that the log and health say so.
            }
        }
    }
}
