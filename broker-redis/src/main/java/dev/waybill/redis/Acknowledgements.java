package dev.waybill.redis;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/**
 * Sends the lanes' finished ids in rounds. A round starts only once the one before has succeeded, so no id takes effect
 * without those before it, and what finishes meanwhile goes together. Confined to the receiver's thread.
 */
final class Acknowledgements {
    private final Collection<Lane> lanes;
    private final BiFunction<Lane, List<String>, CompletableFuture<Reply>> command;
    private CompletableFuture<?> round = CompletableFuture.completedFuture(true);

    /** {@code lanes} is a live view. */
    Acknowledgements(Collection<Lane> lanes, BiFunction<Lane, List<String>, CompletableFuture<Reply>> command) {
        this.lanes = lanes;
        this.command = command;
    }

    /** Starts a round if it can, and returns the one that is under way, or that failed. */
    CompletableFuture<?> send() {
        if (round.isDone() && !round.isCompletedExceptionally()) {
            List<CompletableFuture<Reply>> sent = new ArrayList<>();
            for (Lane lane : lanes) {
                if (!lane.finished.isEmpty()) {
                    sent.add(command.apply(lane, lane.finished));
                    lane.finished.clear();
                }
            }
            round = Nodes.all(sent);
        }
        return round;
    }
}
