package dev.waybill.servicebus;

import static java.util.Objects.requireNonNull;

import com.azure.core.amqp.exception.AmqpErrorCondition;
import dev.waybill.servicebus.Faults.Action;
import dev.waybill.spi.Delivery;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/**
 * Completes messages. The service answers each completion by itself and may throttle any, so those of one key go one at
 * a time: if a later one took effect alone, the earlier message would come again after it. Thread-safe.
 */
final class Settlements {
    private static final Logger LOG = LoggerFactory.getLogger(Settlements.class);

    private static final Duration PAUSE = Duration.ofMillis(250);
    private static final int RETRIES = 6;

    /** The receiver may be waiting for room. It is woken after this many confirmations, or more of a long backlog. */
    private static final int ROOM_STEP = 16;

    private final Namespace namespace;
    private final Signal signal;
    private final AtomicInteger pending = new AtomicInteger();
    private final AtomicInteger lapsed = new AtomicInteger();

    /** Keeps this work off the connection's one I/O thread, for which every link waits. */
    private final Executor clerk = Namespace.inTurn();

    /** For each key with a completion under way, the messages behind it. Confined to the clerk. */
    private final Map<ByteBuffer, Queue<Received>> behind = new HashMap<>();

    Settlements(Namespace namespace, Signal signal) {
        this.namespace = namespace;
        this.signal = signal;
    }

    /** How many the service has not confirmed. */
    int pending() {
        return pending.get();
    }

    void complete(List<Delivery> done) {
        pending.addAndGet(done.size());
        done.forEach(delivery -> ((Received) delivery).feed().backlog().asked());
        List<Received> messages = done.stream().map(Received.class::cast).toList();
        clerk.execute(() -> messages.forEach(this::sendInTurn));
    }

    private void sendInTurn(Received received) {
        byte[] key = received.key();
        Queue<Received> queue = key == null ? null : behind.putIfAbsent(ByteBuffer.wrap(key), new ArrayDeque<>(0));
        if (queue == null) {
            send(received);
        } else {
            queue.add(received);
        }
    }

    /** For messages whose entity goes with its receiver. A failure only means that one comes again. */
    void completeInAnyOrder(List<Delivery> done) {
        Namespace.run(() -> done.stream().map(Received.class::cast).forEach(received -> {
            received.feed().backlog().asked();
            Runnable forget = () -> {
                received.feed().backlog().confirmed();
                received.feed().settled(received.message());
                signal.ring();
            };
            completion(received).subscribe(null, failure -> forget.run(), forget);
        }));
    }

    private void send(Received received) {
        completion(received)
                .subscribe(
                        null,
                        failure -> clerk.execute(() -> refused(received, failure)),
                        () -> clerk.execute(() -> confirmed(received)));
    }

    /**
     * The SDK's own retries have no pause, and leave the link unable to try again. So further ones go by lock token.
     */
    private Mono<Void> completion(Received received) {
        Feed feed = received.feed();
        return feed.client()
                .complete(received.message())
                .onErrorResume(
                        Settlements::isBusy,
                        busy -> namespace
                                .withoutLink(feed.source(), client -> client.complete(received.message()))
                                .delaySubscription(PAUSE)
                                .retryWhen(Retry.backoff(RETRIES, PAUSE).filter(Settlements::isBusy)));
    }

    private static boolean isBusy(Throwable failure) {
        return Faults.is(
                failure,
                AmqpErrorCondition.SERVER_BUSY_ERROR,
                AmqpErrorCondition.TIMEOUT_ERROR,
                AmqpErrorCondition.INTERNAL_ERROR);
    }

    private void refused(Received received, Throwable failure) {
        Source source = received.feed().source();
        if (received.feed().client().getSessionId() == null
                && Faults.is(failure, AmqpErrorCondition.MESSAGE_LOCK_LOST)) {
            int count = lapsed.incrementAndGet();
            if (Integer.bitCount(count) == 1) { // Ever more rarely.
                LOG.warn(
                        "A lock on {} was lost before its message was settled, so it comes again ({} so far).",
                        source,
                        count);
            }
            confirmed(received);
        } else {
            signal.fail(new Action("settle a message of " + source, "Listen").failed(failure));
        }
    }

    private void confirmed(Received received) {
        received.feed().backlog().confirmed();
        received.feed().settled(received.message());
        Received next = next(received.key());
        if (next != null) {
            send(next);
        }
        int left = pending.decrementAndGet();
        if (left % Math.max(ROOM_STEP, Integer.highestOneBit(left) / 4) == 0) {
            signal.ring();
        }
    }

    private @Nullable Received next(byte @Nullable [] key) {
        if (key == null) {
            return null;
        }
        ByteBuffer name = ByteBuffer.wrap(key);
        Received next = requireNonNull(behind.get(name)).poll();
        if (next == null) {
            behind.remove(name);
        }
        return next;
    }
}
