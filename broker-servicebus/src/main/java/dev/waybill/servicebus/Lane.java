package dev.waybill.servicebus;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.azure.core.amqp.exception.AmqpErrorCondition;
import com.azure.messaging.servicebus.ServiceBusMessageBatch;
import com.azure.messaging.servicebus.ServiceBusSenderAsyncClient;
import dev.waybill.servicebus.Faults.Action;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * A queue of parcels that leave in batches. Whatever gathers while one batch is in flight makes the next, so a lone
 * message never waits. Thread-safe.
 *
 * <p>A batch that is overdue is reported, but keeps its place until the SDK has given up on it. The SDK cannot call it
 * back, and it must not land behind its successors.
 */
final class Lane {
    /** Within the smallest link's limit, less the SDK's reserve. A larger message goes alone. */
    private static final int BATCH_BYTES = 250 << 10;

    /** The Standard tier takes 1,000 messages a second, and a batch is taken or throttled whole. */
    private static final int BATCH_MESSAGES = 500;

    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(4);

    private final Route route;
    private final @Nullable String session;
    private final int mostFlights;

    // Guarded by this. Parcels are reported under the lock, so that none joins a key between its failure and the
    // report.
    private final Deque<Entry> waiting = new ArrayDeque<>();
    private final List<Flight> flights = new ArrayList<>();
    private boolean preparing;
    private boolean watched;
    private Duration pause = FIRST_PAUSE;
    private @Nullable TransportException trouble;

    /**
     * What the lanes of one entity share.
     *
     * @param mayVanish whether a message for a missing entity counts as stored
     */
    record Route(
            ServiceBusSenderAsyncClient client,
            Action action,
            Audience audience,
            Duration timeout,
            boolean mayVanish) {}

    private record Entry(Parcel parcel, MessageFormat.Written written, long added) {}

    /** A batch on the wire. Its entries leave it as they are reported. */
    private static final class Flight {
        final List<Entry> entries = new ArrayList<>();

        /** Until then the SDK has not repeated it, so a refusal proves that it is not stored. */
        final Deadline firstTry = Deadline.after(ClientSettings.SDK_PAUSE);

        List<Entry> take() {
            List<Entry> taken = List.copyOf(entries);
            entries.clear();
            return taken;
        }
    }

    Lane(Route route, @Nullable String session, int mostFlights) {
        this.route = route;
        this.session = session;
        this.mostFlights = mostFlights;
    }

    void add(Parcel parcel) {
        MessageFormat.Written written;
        try {
            written = MessageFormat.write(parcel);
        } catch (RuntimeException e) {
            parcel.failed(route.action().failed(e));
            return;
        }
        synchronized (this) {
            waiting.add(new Entry(parcel, written, System.nanoTime()));
            if (!watched) {
                expire();
            }
            advance();
        }
    }

    /** Fails everything that is unreported. */
    synchronized void close() {
        TransportException why = Namespace.closedFailure();
        List.copyOf(flights).forEach(flight -> fail(flight.take(), unknown(why)));
        fail(takeWaiting(entry -> true), why);
    }

    private void advance() {
        if (!preparing && !waiting.isEmpty() && flights.size() < mostFlights) {
            preparing = true;
            Namespace.run(this::prepare);
        }
    }

    /** Attaches the link and looks for a group. Nothing has been sent if either fails. */
    private void prepare() {
        route.client()
                .createMessageBatch()
                .flatMap(batch -> needsGroup()
                        ? route.audience()
                                .verdict()
                                .doOnNext(verdict -> refuseUnless(verdict))
                                .thenReturn(batch)
                        : Mono.just(batch))
                .subscribe(this::launch, this::unprepared);
    }

    private synchronized boolean needsGroup() {
        return !waiting.isEmpty() && !waiting.element().parcel().allowsNoSubscribers();
    }

    /** A no says nothing about a parcel that came after the question, whose group may be newer. */
    private synchronized void refuseUnless(Audience.Verdict verdict) {
        if (!verdict.kept()) {
            fail(
                    takeWaiting(entry -> !entry.parcel().allowsNoSubscribers() && entry.added() - verdict.asked() <= 0),
                    new TransportException(Fault.NO_SUBSCRIBERS, "The topic has no subscription that would keep it."));
        }
    }

    private void launch(ServiceBusMessageBatch batch) {
        Flight flight = new Flight();
        List<Entry> entries = board(flight);
        Mono.defer(() -> {
                    for (Entry entry : entries) {
                        if (!batch.tryAddMessage(
                                entry.written().message(session, entry.parcel().due()))) {
                            throw new TransportException(Fault.REFUSED, "It is larger than the entity takes.");
                        }
                    }
                    return entries.isEmpty() ? Mono.empty() : route.client().sendMessages(batch);
                })
                .subscribe(null, failure -> landed(flight, failure), () -> landed(flight, null));
    }

    private synchronized List<Entry> board(Flight flight) {
        boolean kept = needsGroup() && route.audience().isPresent();
        int bytes = 0;
        for (Entry next = waiting.peek();
                next != null && flight.entries.size() < BATCH_MESSAGES;
                next = waiting.peek()) {
            bytes += next.written().bytes();
            if ((bytes > BATCH_BYTES && !flight.entries.isEmpty())
                    || !(kept || next.parcel().allowsNoSubscribers())) {
                break;
            }
            flight.entries.add(waiting.remove());
        }
        flights.add(flight);
        preparing = false;
        advance();
        return List.copyOf(flight.entries);
    }

    private synchronized void unprepared(Throwable failure) {
        TransportException why = route.action().failed(failure);
        if (why.fault() == Fault.UNAVAILABLE) {
            backOff(why);
        } else {
            preparing = false;
            refuse(takeWaiting(entry -> true), why);
        }
    }

    private synchronized void landed(Flight flight, @Nullable Throwable failure) {
        List<Entry> entries = flight.take();
        if (failure == null) {
            trouble = null;
            pause = FIRST_PAUSE;
            entries.forEach(entry -> entry.parcel().stored(null));
        } else {
            notStored(entries, failure, !flight.firstTry.hasPassed());
        }
        flights.remove(flight);
        advance();
    }

    private void notStored(List<Entry> entries, Throwable failure, boolean triedOnce) {
        TransportException why = route.action().failed(failure);
        if (why.fault() == Fault.MISSING) {
            route.audience().forget();
        }
        if (triedOnce && Faults.is(failure, AmqpErrorCondition.RESOURCE_LIMIT_EXCEEDED)) { // The SDK never retries it.
            for (int i = entries.size() - 1; i >= 0; i--) {
                waiting.addFirst(entries.get(i));
            }
            backOff(why);
        } else if (triedOnce
                && (why.fault() != Fault.UNAVAILABLE || Faults.is(failure, AmqpErrorCondition.SERVER_BUSY_ERROR))) {
            refuse(entries, why);
        } else {
            fail(entries, unknown(why));
        }
    }

    private void backOff(TransportException why) {
        trouble = why;
        preparing = true;
        Schedulers.parallel().schedule(this::resume, pause.toNanos(), NANOSECONDS);
        pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
    }

    private synchronized void resume() {
        preparing = false;
        advance();
    }

    private void refuse(List<Entry> entries, TransportException why) {
        if (why.fault() == Fault.MISSING && route.mayVanish()) {
            entries.forEach(entry -> entry.parcel().stored(null));
            return;
        }
        if (why.fault() == Fault.MISSING) {
            route.audience().forget();
        }
        fail(entries, why);
    }

    /** Fails what is overdue, and comes back for as long as anything is unreported. */
    private synchronized void expire() {
        long tick = route.timeout().toNanos() / 30;
        long addedBy = System.nanoTime() - route.timeout().toNanos() + tick;
        Predicate<Entry> overdue = entry -> entry.added() - addedBy <= 0;
        for (Flight flight : List.copyOf(flights)) {
            if (!flight.entries.isEmpty() && overdue.test(flight.entries.get(0))) {
                fail(flight.take(), unknown(timedOut()));
            }
        }
        if (!waiting.isEmpty() && overdue.test(waiting.element())) {
            fail(takeWaiting(overdue), timedOut());
        }
        watched = !waiting.isEmpty() || flights.stream().anyMatch(flight -> !flight.entries.isEmpty());
        if (watched) {
            Schedulers.parallel().schedule(this::expire, tick, NANOSECONDS);
        }
    }

    private TransportException timedOut() {
        return new TransportException(
                Fault.UNAVAILABLE,
                "Service Bus did not take it within the sendTimeout of " + Text.of(route.timeout()) + "."
                        + (trouble == null ? "" : " " + trouble.getMessage()),
                trouble);
    }

    /** Fails the entries, and those that wait behind them on their keys. */
    private void fail(List<Entry> entries, TransportException why) {
        Set<ByteBuffer> keys =
                entries.stream().map(Lane::key).flatMap(Optional::stream).collect(Collectors.toSet());
        List<Entry> behind = keys.isEmpty()
                ? List.of()
                : takeWaiting(entry -> key(entry).filter(keys::contains).isPresent());
        entries.forEach(entry -> entry.parcel().failed(why));
        behind.forEach(entry -> entry.parcel()
                .failed(
                        why.fault() == Fault.NO_SUBSCRIBERS
                                ? why
                                : new TransportException(
                                        Fault.UNAVAILABLE,
                                        "It was queued behind a message that failed. Publish them again in order.",
                                        why)));
    }

    private List<Entry> takeWaiting(Predicate<Entry> which) {
        List<Entry> taken = waiting.stream().filter(which).toList();
        waiting.removeIf(which);
        return taken;
    }

    private static Optional<ByteBuffer> key(Entry entry) {
        return Optional.ofNullable(entry.parcel().key()).map(ByteBuffer::wrap);
    }

    private static TransportException unknown(TransportException why) {
        return new TransportException(Fault.OUTCOME_UNKNOWN, String.valueOf(why.getMessage()), why.getCause());
    }
}
