package dev.waybill;

import java.util.List;
import java.util.OptionalLong;
import java.util.function.Predicate;

/**
 * The messages that one group gave up on, oldest first. They never expire. Every call blocks.
 *
 * <p>Replay and discard go through the letters that were there when the call began, so a message that fails again is
 * not replayed twice. If one is cut short, nothing is lost, but a letter may be left in both places, or twice. Letters
 * that a filter passes over keep their order among themselves, but go behind any that arrive meanwhile.
 */
public interface DeadLetters {

    /** How many there are; empty where the broker cannot count. */
    OptionalLong count();

    /**
     * The oldest letters, which stay where they are.
     *
     * @throws MessagingNotSupportedException where the broker cannot show them without taking them
     */
    List<DeadLetter> peek(int max);

    /** Replays all; see {@link #replay(Predicate)}. */
    default long replay() {
        return replay(letter -> true);
    }

    /**
     * Sends the matching letters back to this group alone, with their ids and with fresh attempts. A replayed message
     * has left its key's order.
     *
     * @return how many the broker now holds for the group
     */
    long replay(Predicate<? super DeadLetter> filter);

    /**
     * Removes the matching letters for good.
     *
     * @return how many
     */
    long discard(Predicate<? super DeadLetter> filter);
}
