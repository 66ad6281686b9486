package dev.waybill;

import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/**
 * Hears of everything that is not a message handled first time. It is called from many threads at once: for one
 * message's fate on the handler's thread, while that key waits, and otherwise in order on a thread of Waybill's. What
 * it throws is logged and changes nothing.
 */
public interface MessagingObserver {

    /** An attempt failed, or Waybill could not do its own part, such as writing a dead letter. */
    default void onDispatchError(Message<?> message, Throwable error) {}

    /** A failed message will be tried again after {@code delay}. */
    default void onRetry(Message<?> message, Throwable error, Duration delay) {}

    /** The broker has confirmed a message's dead letter. */
    default void onDeadLetter(Message<?> message, Throwable error) {}

    /** A stale message of that age was dropped, by a subscription with no listener of its own; see {@link Expiry}. */
    default void onTtlExpired(Message<?> message, Duration age) {}

    /** A circuit opened, became half open or closed. */
    default void onCircuitChange(Circuit circuit) {}

    /** Messages are gone without having been handled or dead-lettered. */
    default void onMessageLost(Loss loss) {}

    /** This instance's share of a group's partitions changed. */
    default void onRebalance(Rebalance rebalance) {}

    /**
     * What was lost.
     *
     * @param topic the topic's name
     * @param group the group; empty for a broadcast
     * @param reason why, in a sentence
     * @param message the message that was given up on; empty when the broker's retention overtook the group
     * @param error its last failure
     */
    record Loss(
            String topic,
            Optional<String> group,
            String reason,
            Optional<Message<?>> message,
            Optional<Throwable> error) {}

    /**
     * A change of ownership.
     *
     * @param topic the topic's name
     * @param group the group
     * @param change what happened
     * @param partitions the partitions that it happened to
     */
    record Rebalance(String topic, String group, Change change, Set<Integer> partitions) {

        /** The ways in which ownership changes. */
        public enum Change {
            /** This instance now owns them. */
            ASSIGNED,
            /** This instance finished its running handlers and gave them up. */
            REVOKED,
            /** Another instance may own them already, so their handlers were interrupted. */
            LOST
        }
    }
}
