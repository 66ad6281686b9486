package dev.waybill.core.topology;

import dev.waybill.spi.Destination;
import java.time.Duration;
import java.util.List;

/**
 * The topics in which messages wait on their way to a target. This is part of the stored format.
 *
 * <p>Each rung has a stay, which no message in it outlasts, so the oldest is never in the way of another for longer
 * than that. A message goes to the highest rung whose stay fits in the time that it has left, and then chooses again.
 * The highest stay is well below the 30 minutes for which RabbitMQ lets a message be held.
 *
 * @param target where they go when they are due
 * @param rungs lowest first, each held by a group of its own name
 */
public record Ladder(Destination target, List<Destination> rungs) {
    /** How many rungs there are. */
    public static final int HEIGHT = 6;

    /** A rung's stay: a second, and four times as long for each rung above. */
    public static Duration stay(int rung) {
        return Duration.ofSeconds(1L << (2 * rung));
    }

    /** The rungs that a wait of that length may pass through. It starts on the last. */
    public List<Destination> rungsFor(Duration wait) {
        int height = 1;
        while (height < HEIGHT && stay(height).compareTo(wait) <= 0) {
            height++;
        }
        return rungs.subList(0, height);
    }
}
