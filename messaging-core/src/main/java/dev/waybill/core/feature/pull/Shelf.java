package dev.waybill.core.feature.pull;

import dev.waybill.core.dispatch.Job;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The offers that a reader has not taken, in the order received. Those behind a failed message of their key are passed
 * over until it has come again, or is gone. Guarded by the pull.
 *
 * @param <T> the payload type
 */
final class Shelf<T> {
    /** A message that finds its key held up waits in its lane, since the failed one needs a worker to come back on. */
    static final Duration BEHIND_A_FAILURE = Duration.ofMillis(250);

    private final List<Offer<T>> offers = new ArrayList<>();
    private final List<Offer<T>> failed = new ArrayList<>();

    /** Returns false, and keeps nothing, if its key is held up. */
    boolean add(Offer<T> offer) {
        if (isHeldUp(offer)) {
            return false;
        }
        forgive(offer.job);
        int place = offers.size();
        while (place > 0 && offer.job.precedes(offers.get(place - 1).job)) {
            place--;
        }
        offers.add(place, offer);
        return true;
    }

    boolean remove(Offer<T> offer) {
        return offers.remove(offer);
    }

    @Nullable
    Offer<T> take() {
        for (int i = 0; i < offers.size(); i++) {
            if (!isHeldUp(offers.get(i))) {
                return offers.remove(i);
            }
        }
        return null;
    }

    List<Offer<T>> takeAll() {
        List<Offer<T>> all = List.copyOf(offers);
        offers.clear();
        return all;
    }

    void holdUpBehind(Offer<T> offer) {
        failed.add(offer);
    }

    void forgive(Job job) {
        failed.removeIf(offer -> offer.job == job);
    }

    private boolean isHeldUp(Offer<T> offer) {
        return !failed.isEmpty() && failed.stream().anyMatch(offer::mustFollow);
    }
}
