package dev.waybill.spi;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Receives from one topic. It is confined to one thread, except where a method says otherwise. The engine polls it
 * without pause, however slow the handlers are; when it throws, the engine closes it and opens another.
 */
public interface Receiver extends AutoCloseable {

    /**
     * Returns the next messages, each shard's in order, or none after {@code maxWait}. A shard is
     * {@linkplain Ownership#assigned assigned} before its first message, and then yields what is unacknowledged, oldest
     * first.
     *
     * @param paused the shards to return nothing from; the same instance for as long as it is equal
     * @throws TransportException {@code MISSING} if the topic has been deleted
     */
    List<Delivery> poll(Set<Integer> paused, Duration maxWait);

    /** Ends the current poll, or the next, early and with nothing lost. Any thread; never blocks. */
    void wake();

    /**
     * Settles messages of shards that it owns, without waiting for the broker. They come in any order across keys, and
     * in order within a key. A key's later acknowledgement must never take effect without its earlier ones.
     */
    void ack(List<Delivery> done);

    /**
     * With {@link Transactions}: acknowledges and sends in one transaction, with the contract of
     * {@link Transactions#commit}. It takes the place of {@link #ack} for the receiver's whole life, so it too may be
     * called from inside {@link Ownership#revoking}. Each shard's messages come in order and with no gap. If it throws,
     * the engine closes the receiver.
     */
    default void commit(List<Delivery> done, Map<Destination, List<Parcel>> sends) {
        throw new TransportException(TransportException.Fault.REFUSED, "This broker cannot run transactions.");
    }

    /** Blocks until the broker has confirmed every acknowledgement so far. */
    void flush();

    /**
     * Whether it has joined its group, with shards or without, and is in touch with the broker. Any thread; never
     * blocks.
     */
    boolean isAttached();

    /**
     * Leaves the group within about a second, which hands back whatever is unacknowledged. It calls no
     * {@link Ownership} method, and never deletes a durable group.
     */
    @Override
    void close();

    /** For a group on a broker that does not share out a keyed topic's partitions itself: the locks to do it with. */
    default Optional<Claims> claims() {
        return Optional.empty();
    }

    /**
     * Whether the group's receivers compete for the messages of one queue. Each then assigns itself shard 0, and the
     * engine holds only what its handlers will soon get to.
     */
    default boolean isShared() {
        return false;
    }

    /** On a shared receiver, before each poll: how many messages that poll should fetch at most. */
    default void demand(int messages) {}

    /** How long the broker leaves a delivered message alone before it gives it to another; zero for ever. */
    default Duration lease() {
        return Duration.ZERO;
    }

    /**
     * Starts the leases of these messages again, without waiting for the broker. The engine passes everything that it
     * holds, waiting or running, after each third of a {@link #lease()}. What the receiver itself has fetched and not
     * yet returned is its own to renew.
     */
    default void renew(List<Delivery> held) {}
}
