package dev.waybill.core.dispatch;

import dev.waybill.Batching;
import java.time.Duration;

/**
 * How a dispatcher gives out its jobs.
 *
 * @param concurrency how many turns run at a time
 * @param batching how many jobs make a turn
 * @param order which jobs wait for each other
 */
public record Grouping(int concurrency, Batching batching, Order order) {
    private static final Batching SINGLY = new Batching(1, Duration.ZERO);

    /** What shares a lane. */
    public enum Order {
        /** The jobs of one key. */
        BY_KEY,
        /**
         * The jobs of one shard. If one {@linkplain Job#standAside stands aside}, its key is still acknowledged in
         * order.
         */
        BY_SHARD
    }

    /** One job for each turn. */
    public static Grouping singly(int concurrency, Order order) {
        return new Grouping(concurrency, SINGLY, order);
    }
}
