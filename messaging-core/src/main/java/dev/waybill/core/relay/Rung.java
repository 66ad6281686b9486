package dev.waybill.core.relay;

import dev.waybill.Receipt;
import dev.waybill.Window;
import dev.waybill.core.receive.Eviction;
import dev.waybill.core.receive.Held;
import dev.waybill.core.receive.Shard;
import dev.waybill.core.receive.Sink;
import dev.waybill.core.runtime.Failures;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.runtime.Scheduler;
import dev.waybill.core.runtime.TaskQueue;
import dev.waybill.core.runtime.ThrottledLog;
import dev.waybill.core.wire.DelayFormat;
import dev.waybill.spi.Delivery;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Holds the oldest messages of one rung until their stays are over, sends each on, and then acknowledges it. */
final class Rung implements Sink {
    static final Window WINDOW = new Window(1_000, 4 << 20);
    private static final Duration AFTER_A_FAILURE = Duration.ofSeconds(1);
    private static final Duration IN_DOUBT = Duration.ofMillis(250);

    private final ThrottledLog failures;
    private final Scheduler scheduler;
    private final Duration stay;
    private final Function<Delivery, CompletableFuture<Receipt>> sendOn;
    private final Executor sender;

    // Guarded by this.
    private final Set<Guest> guests = new HashSet<>();
    private boolean closed;

    /** One message, which has either a timer or a send under way. */
    private static final class Guest {
        final Held held;
        Scheduler.Timer timer = () -> {};

        @Nullable
        CompletableFuture<Void> sending;

        Guest(Held held) {
            this.held = held;
        }
    }

    Rung(
            Scheduler scheduler,
            Duration stay,
            Function<Delivery, CompletableFuture<Receipt>> sendOn,
            ThrottledLog failures) {
        this.scheduler = scheduler;
        this.stay = stay;
        this.sendOn = sendOn;
        this.failures = failures;
        this.sender = new TaskQueue(scheduler, 1);
    }

    @Override
    public synchronized void admit(List<Held> messages) {
        if (closed) {
            return;
        }
        Instant now = scheduler.now();
        for (Held held : messages) {
            Guest guest = new Guest(held);
            guests.add(guest);
            Duration left = DelayFormat.stayLeft(held.delivery(), now);
            rest(guest, left.compareTo(stay) < 0 ? left : stay); // Another's clock must not hold up the rung.
        }
    }

    private void rest(Guest guest, Duration wait) {
        Runnable leave = () -> sender.execute(() -> send(guest));
        if (wait.isNegative() || wait.isZero()) {
            leave.run();
        } else {
            guest.timer = scheduler.schedule(wait, leave);
        }
    }

    private void send(Guest guest) {
        CompletableFuture<Void> sending = new CompletableFuture<>();
        synchronized (this) {
            if (!guests.contains(guest)) {
                return;
            }
            if (!guest.held.shard().isSurelyOwned()) {
                rest(guest, IN_DOUBT);
                return;
            }
            guest.sending = sending;
        }
        Futures.whenDone(Futures.capture(() -> sendOn.apply(guest.held.delivery())), (receipt, failure) -> {
            sent(guest, failure);
            sending.complete(null);
        });
    }

    private synchronized void sent(Guest guest, @Nullable Throwable failure) {
        guest.sending = null;
        if (failure == null) {
            guests.remove(guest);
            guest.held.finish();
        } else if (guests.contains(guest)) {
            failures.write(() ->
                    "A delayed message could not be sent on, and will be tried again: " + Failures.message(failure));
            rest(guest, AFTER_A_FAILURE);
        }
    }

    @Override
    public int concurrency() {
        return WINDOW.messages();
    }

    @Override
    public Eviction evict(Set<Shard> shards) {
        CompletableFuture<Void> sent = evictWhere(shards::contains);
        return new Eviction(sent, sent, () -> {});
    }

    /** Sends nothing more, and returns when the sends under way will have ended. */
    synchronized CompletableFuture<Void> close() {
        closed = true;
        return evictWhere(shard -> true);
    }

    private synchronized CompletableFuture<Void> evictWhere(Predicate<Shard> doomed) {
        List<Guest> leaving =
                guests.stream().filter(guest -> doomed.test(guest.held.shard())).toList();
        leaving.forEach(guests::remove);
        leaving.forEach(guest -> guest.timer.cancel());
        return Futures.all(leaving.stream().map(guest -> guest.sending).filter(Objects::nonNull));
    }
}
