package dev.waybill.conformance;

import dev.waybill.spi.Delivery;
import dev.waybill.spi.Ownership;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Follows what one receiver owns, and reports where it breaks the rules of {@link Ownership} and of polling. */
final class Shards implements Ownership {
    private final Ownership engine;
    private final Intake intake;
    private final Consumer<String> breaches;
    private final Set<Integer> owned = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Thread polling;

    Shards(Ownership engine, Intake intake, Consumer<String> breaches) {
        this.engine = engine;
        this.intake = intake;
        this.breaches = breaches;
    }

    /** Runs a poll, and checks what it returns. */
    List<Delivery> during(Set<Integer> paused, Supplier<List<Delivery>> poll) {
        polling = Thread.currentThread();
        try {
            List<Delivery> deliveries = poll.get();
            for (Delivery delivery : deliveries) {
                if (!owned.contains(delivery.shard())) {
                    breaches.accept("poll returned a message of a shard that the receiver does not own");
                } else if (paused.contains(delivery.shard())) {
                    breaches.accept("poll returned a message of a paused shard");
                }
            }
            return deliveries;
        } finally {
            polling = null;
        }
    }

    @Override
    public void assigned(Set<Integer> shards) {
        checkThread("assigned");
        add(shards);
        engine.assigned(shards);
    }

    @Override
    public void revoking(Set<Integer> shards, Duration patience) {
        checkThread("revoking");
        remove(shards);
        engine.revoking(shards, patience);
    }

    @Override
    public void lost(Set<Integer> shards) {
        checkThread("lost");
        remove(shards);
        engine.lost(shards);
    }

    @Override
    public void trimmed(String detail) {
        checkThread("trimmed");
        engine.trimmed(detail);
    }

    void add(Set<Integer> shards) {
        owned.addAll(shards);
        intake.owns(owned);
    }

    void remove(Set<Integer> shards) {
        if (owned.removeAll(shards)) {
            intake.owns(owned);
            intake.handoverBegan();
        }
    }

    private void checkThread(String method) {
        if (!Thread.currentThread().equals(polling)) {
            breaches.accept("Ownership." + method + " was called outside poll");
        }
    }
}
