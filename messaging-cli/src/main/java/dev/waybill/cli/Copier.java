package dev.waybill.cli;

import static java.util.Objects.requireNonNull;

import dev.waybill.Batch;
import dev.waybill.BatchHandler;
import dev.waybill.MessageBroker;
import dev.waybill.PublishAllException;
import dev.waybill.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Forwards batches to the target, and returns only when it holds them, so that the source settles nothing sooner. A key
 * is in one batch at a time, and nothing of it is sent after a failure.
 */
final class Copier implements BatchHandler<byte[]> {
    private final MessageBroker target;
    private final Topic<byte[]> topic;
    private final Instant start = Instant.now();
    private final AtomicLong moved = new AtomicLong();
    private final AtomicInteger running = new AtomicInteger();
    private final Stopwatch sinceAny = new Stopwatch();
    private final Stopwatch sinceOld = new Stopwatch();
    private final AtomicReference<@Nullable Failure> failure = new AtomicReference<>();

    Copier(MessageBroker target, Topic<byte[]> topic) {
        this.target = target;
        this.topic = topic;
    }

    @Override
    public void handle(Batch<byte[]> batch) {
        running.incrementAndGet();
        try {
            target.forwardAll(batch.messages().stream()
                    .map(message -> AsStored.of(message).to(topic))
                    .toList());
            moved.addAndGet(batch.size());
        } catch (PublishAllException e) {
            int first = e.failed().firstKey();
            batch.messages().subList(0, first).forEach(batch::markDone);
            moved.addAndGet(first);
            failure.set(Failure.of(requireNonNull(e.failed().get(first))).at("The target"));
            throw e;
        } finally {
            restartClocks(batch.messages().stream()
                    .anyMatch(message -> !message.time().isAfter(start)));
            running.decrementAndGet();
        }
    }

    void restartClocks(boolean old) {
        sinceAny.restart();
        if (old) {
            sinceOld.restart();
        }
    }

    long moved() {
        return moved.get();
    }

    /** The latest failure since this was last asked. */
    Optional<Failure> takeFailure() {
        return Optional.ofNullable(failure.getAndSet(null));
    }

    /** Whether nothing at all has come for that long. */
    boolean isIdle(Duration time) {
        return running.get() == 0 && sinceAny.isPast(time);
    }

    /** Whether nothing that was published before the move began has come for that long. */
    boolean isPastBacklog(Duration time) {
        return sinceOld.isPast(time) && (running.get() == 0 || !sinceAny.isPast(time));
    }
}
