package dev.waybill.servicebus;

import com.azure.core.amqp.exception.AmqpErrorCondition;
import dev.waybill.servicebus.Faults.Action;
import dev.waybill.spi.Delivery;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;
import static java.util.Objects.requireNonNull;

/**
 * Completes messages. The service answers each completion by itself and may throttle any, so those of one key go one
 * at a time: if a later one took effect alone, the earlier message would come again after it. Thread-safe.
 */
final class Settlements {
    private static final Logger LOG = LoggerFactory.getLogger(Settlements.class);

    private static final Retry WHILE_BUSY = Retry.backoff(6, Duration.ofMillis(200))
            .filter(failure -> Faults.is(failure, AmqpErrorCondition.SERVER_BUSY_ERROR, AmqpErrorCondition.TIMEOUT_ERROR, AmqpErrorCondition.INTERNAL_ERROR));

    private final Signal signal;
    private final AtomicInteger pending = new AtomicInteger();
    private final AtomicInteger lapsed = new AtomicInteger();

    /** For each key with a completion under way, the messages behind it. Guarded by itself. */
    private final Map<ByteBuffer, Queue<Received>> behind = new HashMap<>();

    Settlements(Signal signal) {
        this.signal = signal;
    }

    /** How many the service has not confirmed. */
    int pending() {
        return pending.get();
    }

    void complete(List<Delivery> done) {
        pending.addAndGet(done.size());
        List<Received> first = new ArrayList<>(done.size());
        synchronized (behind) {
            for (Delivery delivery : done) {
                byte[] key = delivery.key();
                Queue<Received> queue = key == null ? null : behind.putIfAbsent(ByteBuffer.wrap(key), new ArrayDeque<>(0));
                (queue == null ? first : queue).add((Received) delivery);
            }
        }
        Namespace.run(() -> first.forEach(this::send));
    }

    /** For messages that cannot come again behind their successors, since their entity goes with its receiver. */
    void completeInAnyOrder(List<Delivery> done) {
        Namespace.run(() -> done.stream().map(Received.class::cast).forEach(received -> {
            Runnable forget = () -> received.feed().settled(received.message());
            Mono.defer(() -> completion(received)).retryWhen(WHILE_BUSY).subscribe(null, failure -> forget.run(), forget);
        }));
    }

    private void send(Received received) {
        completion(received).subscribe(null, failure -> retry(received, failure), () -> confirmed(received));
    }

    private void retry(Received received, Throwable first) {
        AtomicBoolean again = new AtomicBoolean();
        Mono.defer(() -> again.getAndSet(true) ? completion(received) : Mono.error(first))
                .retryWhen(WHILE_BUSY)
                .subscribe(null, failure -> refused(received, failure), () -> confirmed(received));
    }

    private static Mono<Void> completion(Received received) {
        return received.feed().client().complete(received.message());
    }

    private void refused(Received received, Throwable failure) {
        Source source = received.feed().source();
        if (received.feed().client().getSessionId() == null && Faults.is(failure, AmqpErrorCondition.MESSAGE_LOCK_LOST)) {
            int count = lapsed.incrementAndGet();
            if (Integer.bitCount(count) == 1) { // Ever more rarely.
                LOG.warn("A lock on {} was lost before its message was settled, so it comes again ({} so far).", source, count);
            }
            confirmed(received);
        } else {
            signal.fail(new Action("settle a message of " + source, "Listen").failed(failure));
        }
    }

    private void confirmed(Received received) {
        received.feed().settled(received.message());
        Received next = next(received.key());
        if (next != null) {
            send(next);
        }
        if (pending.decrementAndGet() % PollingReceiver.ROOM_STEP == 0) {
            signal.ring();
        }
    }

    private @Nullable Received next(byte @Nullable [] key) {
        if (key == null) {
            return null;
        }
        synchronized (behind) {
            Received next = requireNonNull(behind.get(ByteBuffer.wrap(key))).poll();
            if (next == null) {
                behind.remove(ByteBuffer.wrap(key));
            }
            return next;
        }
    }
}
