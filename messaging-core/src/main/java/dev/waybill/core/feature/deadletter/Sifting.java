package dev.waybill.core.feature.deadletter;

import static java.util.Objects.requireNonNull;

import dev.waybill.BrokerUnavailableException;
import dev.waybill.DeadLetter;
import dev.waybill.StartAt;
import dev.waybill.Window;
import dev.waybill.core.handle.Services;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.wire.DeadLetterFormat;
import dev.waybill.core.wire.Envelope;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One pass through a snapshot of dead letters. A letter is acknowledged only once its copy is confirmed. One that does
 * not match goes to the back, which keeps the order of those that stay and needs no broker to remember scattered
 * acknowledgements.
 */
final class Sifting implements Ownership {
    private static final Window WINDOW = new Window(1_000, 8 << 20);
    private static final Duration POLL = Duration.ofMillis(200);

    /** Long enough for the broker to notice that an earlier pass crashed. */
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Services services;
    private final Envelope.Source source;
    private final Destination letters;
    private final Snapshot snapshot;
    private @Nullable Receiver receiver;
    private long matched;
    private long kept;

    private record Letter(Delivery delivery, Envelope envelope) {}

    Sifting(Services services, Envelope.Source source, Destination letters, Snapshot snapshot) {
        this.services = services;
        this.source = source;
        this.letters = letters;
        this.snapshot = snapshot;
    }

    /** Applies the action to each matching letter, and returns how many there were. */
    long run(Predicate<? super DeadLetter> filter, Function<Envelope, CompletableFuture<?>> action)
            throws InterruptedException {
        if (snapshot.left() == 0) {
            return 0;
        }
        try (Receiver open = services.transport()
                        .receiver(new ReceiverSpec(letters, letters.name(), StartAt.earliest(), WINDOW), this);
                Flush flush = open::flush) {
            receiver = open;
            for (List<Letter> batch = next(open); !batch.isEmpty(); batch = next(open)) {
                sift(open, batch, filter, action);
            }
        }
        return matched;
    }

    /** The snapshot's next letters, or none at its end. Others are left for closing to hand back. */
    private List<Letter> next(Receiver open) throws InterruptedException {
        Deadline deadline = Deadline.after(PATIENCE);
        long quietSince = System.nanoTime();
        while (snapshot.left() > 0) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            open.demand((int) Math.min(WINDOW.messages(), snapshot.left()));
            List<Letter> batch = open.poll(Set.of(), POLL).stream()
                    .map(delivery -> new Letter(delivery, new Envelope(source, delivery)))
                    .filter(letter -> snapshot.take(letter.envelope()))
                    .toList();
            if (!batch.isEmpty()) {
                return batch;
            }
            if (!open.isAttached()) {
                quietSince = System.nanoTime();
            } else {
                open.flush();
                if (snapshot.isExhausted(Duration.ofNanos(System.nanoTime() - quietSince), kept)) {
                    break;
                }
            }
            if (deadline.hasPassed()) {
                throw new BrokerUnavailableException(
                        "%s gave no more letters for %s, after %d had matched. Another process may be going through them; try again when it has finished."
                                .formatted(letters.name(), Text.of(PATIENCE), matched),
                        null);
            }
        }
        return List.of();
    }

    private void sift(
            Receiver open,
            List<Letter> batch,
            Predicate<? super DeadLetter> filter,
            Function<Envelope, CompletableFuture<?>> action)
            throws InterruptedException {
        // All are judged first, so that a filter which throws leaves no copy unacknowledged.
        List<Boolean> matches = batch.stream()
                .map(letter -> filter.test(DeadLetterFormat.read(letter.envelope())))
                .toList();
        List<CompletableFuture<?>> copies = new ArrayList<>();
        for (int i = 0; i < batch.size(); i++) {
            Envelope letter = batch.get(i).envelope();
            copies.add(
                    matches.get(i)
                            ? action.apply(letter)
                            : services.forwarder().send(letters, DeadLetterFormat.keep(letter, services.now())));
        }
        for (int i = 0; i < batch.size(); i++) {
            Futures.join(copies.get(i));
            open.ack(List.of(batch.get(i).delivery()));
            if (matches.get(i)) {
                matched++;
            } else {
                kept++;
            }
        }
    }

    @Override
    public void revoking(Set<Integer> shards, Duration patience) {
        requireNonNull(receiver).flush();
    }

    // Nothing is held between polls, and dead letters never expire.

    @Override
    public void assigned(Set<Integer> shards) {}

    @Override
    public void lost(Set<Integer> shards) {}

    @Override
    public void trimmed(String detail) {}

    /** Flushes on the way out, without hiding an earlier failure. */
    private interface Flush extends AutoCloseable {
        @Override
        void close();
    }
}
