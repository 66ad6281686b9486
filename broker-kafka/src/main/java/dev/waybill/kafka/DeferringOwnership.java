package dev.waybill.kafka;

import dev.waybill.spi.Ownership;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Set;

/** The engine may hear of changes only inside a poll. This keeps those that happen during a flush for the next one. */
final class DeferringOwnership implements Ownership {
    private final Ownership engine;
    private final Queue<Runnable> deferred = new ArrayDeque<>();
    private boolean deferring = true;

    DeferringOwnership(Ownership engine) {
        this.engine = engine;
    }

    /** A poll begins. */
    void resume() {
        deferring = false;
        while (!deferred.isEmpty()) {
            deferred.remove().run();
        }
    }

    /** The poll is over. */
    void defer() {
        deferring = true;
    }

    boolean isInsidePoll() {
        return !deferring;
    }

    @Override
    public void assigned(Set<Integer> shards) {
        tell(() -> engine.assigned(shards));
    }

    @Override
    public void revoking(Set<Integer> shards, Duration patience) {
        if (deferring) {
            lost(shards); // By the next poll another member may have them.
        } else {
            engine.revoking(shards, patience);
        }
    }

    @Override
    public void lost(Set<Integer> shards) {
        tell(() -> engine.lost(shards));
    }

    @Override
    public void trimmed(String detail) {
        tell(() -> engine.trimmed(detail));
    }

    private void tell(Runnable change) {
        if (deferring) {
            deferred.add(change);
        } else {
            change.run();
        }
    }
}
