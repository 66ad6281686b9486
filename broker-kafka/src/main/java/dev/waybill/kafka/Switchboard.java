package dev.waybill.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.waybill.Compression;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Function;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Shares one topic's parcels out among a channel for each compression, in order, on a thread of its own. A key changes
 * channel only when its earlier parcels are stored. The thread also waits for room in the added channels, so they need
 * little memory. When one channel breaks, all do.
 */
final class Switchboard {
    /** Keys share these by hash, which bounds the memory and only makes a few wait needlessly. */
    private static final int SLOTS = 4096;
    /** After this share of the send timeout a parcel takes its predecessor's compression, rather than time out. */
    private static final int PATIENCE_PERCENT = 10;

    private static final long IDLE_SECONDS = 10;

    private final Channel main;
    private final Function<Compression, Channel> opener;
    private final Duration sendTimeout;
    private final Map<Compression, Channel> channels = new ConcurrentHashMap<>();
    private final @Nullable Sent[] latest = new Sent[SLOTS];
    private final ThreadPoolExecutor worker;

    /**
     * The sends of one slot since it last changed channel. Its keys may be on several partitions, so they end in any
     * order.
     */
    private record Sent(Channel channel, Deque<Future<?>> outcomes) {}

    Switchboard(Channel main, Function<Compression, Channel> opener, ClientSettings settings, String topic) {
        this.main = main;
        this.opener = opener;
        sendTimeout = settings.sendTimeout();
        channels.put(main.compression(), main);
        worker = new ThreadPoolExecutor(
                0, 1, IDLE_SECONDS, SECONDS, new LinkedBlockingQueue<>(), settings.threads("compress-" + topic));
    }

    /** Holds later parcels back until the main channel has reported those that it was given directly. */
    void drainMain() {
        submit(main::flush);
    }

    void send(Parcel parcel, Compression compression) {
        Deadline deadline = Deadline.after(sendTimeout);
        Deadline patience = deadline.share(PATIENCE_PERCENT);
        submit(() -> {
            try {
                dispatch(parcel, compression, patience, deadline);
            } catch (RuntimeException e) {
                parcel.failed(main.breakOff(e));
            }
        });
    }

    boolean isBroken() {
        return refusal() != null;
    }

    /** Fails whatever is unreported. The main channel is closed first. */
    void close() {
        channels.values().forEach(channel -> channel.close(Duration.ZERO));
        List<Runnable> waiting = worker.shutdownNow();
        Faults.despiteInterrupt(() -> {
            try {
                worker.awaitTermination(Channel.CLOSE_GRACE.toNanos(), NANOSECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
        waiting.forEach(Runnable::run);
    }

    private void submit(Runnable task) {
        try {
            if (main.isBroken()) {
                task.run();
            } else {
                worker.execute(task);
            }
        } catch (RejectedExecutionException closed) {
            task.run();
        }
    }

    /** Throws only if the parcel has not been handed to a channel. Any thread may run it once that is certain. */
    private void dispatch(Parcel parcel, Compression compression, Deadline patience, Deadline deadline) {
        refuseIfBroken();
        Channel channel = channels.get(compression);
        if (channel == null) {
            channel = opener.apply(compression);
            channels.put(compression, channel);
            if (main.isBroken()) {
                channel.close(Duration.ZERO); // Closing may have missed it.
            }
        }
        byte[] key = parcel.key();
        int slot = Arrays.hashCode(key) & (SLOTS - 1);
        Sent before = key == null ? null : latest[slot];
        if (before != null
                && before.channel() != channel
                && !before.outcomes().stream().allMatch(outcome -> Calls.arrives(outcome, patience))) {
            channel = before.channel();
        }
        refuseIfBroken(); // A channel breaks before its failed parcel's future is done.
        if (deadline.hasPassed()) {
            throw new TimeoutException(Text.of(sendTimeout) + " have passed");
        }
        Future<?> outcome = channel.send(parcel);
        if (key != null && outcome == null) {
            main.breakOff(main.notSent("an earlier send failed."));
        } else if (key != null) {
            Sent run = before != null && before.channel() == channel ? before : new Sent(channel, new ArrayDeque<>(2));
            while (!run.outcomes().isEmpty() && run.outcomes().element().isDone()) {
                run.outcomes().remove();
            }
            run.outcomes().add(requireNonNull(outcome));
            latest[slot] = run;
        }
    }

    private void refuseIfBroken() {
        TransportException refusal = refusal();
        if (refusal != null) {
            throw refusal;
        }
    }

    private @Nullable TransportException refusal() {
        for (Channel channel : channels.values()) {
            TransportException refusal = channel.refusal();
            if (refusal != null) {
                return refusal;
            }
        }
        return null;
    }
}
