package dev.waybill.spi;

import dev.waybill.StartAt;
import java.util.Optional;

/**
 * A connection to one broker. Thread-safe. A call may block for the connect timeout, and reports trouble as a
 * {@link TransportException}, which the engine acts on.
 *
 * <p>Every name that it is given is legal under {@link #maxNameLength()}, or was bound by the user to something that
 * exists.
 */
public interface Transport extends Traits, AutoCloseable {

    /**
     * Finds a topic, or creates it, and returns once it can be used. It may be repeated and may race with other
     * processes.
     *
     * @return what the broker has recorded, which may differ from what was asked for
     * @throws TransportException {@code MISSING} if it is absent and {@code create} is false
     */
    Layout declare(Destination topic, boolean create);

    /**
     * Makes sure that the broker keeps the topic's messages for a group, from {@code start} if the group is new to the
     * topic. It never moves a group that exists. One group name may be used on several topics, and has a position of
     * its own on each.
     *
     * @param create false to fail with {@code MISSING} where a group is a resource that is absent
     */
    void declareGroup(Destination topic, String group, StartAt start, boolean create);

    /** Opens a sender for a declared topic. */
    Sender sender(Destination topic);

    /** Opens a receiver on a declared topic, on the thread that will use it. */
    Receiver receiver(ReceiverSpec spec, Ownership ownership);

    /** Returns if the broker answers within a few seconds. */
    void ping();

    /** An optional ability such as {@link Backlog}, or the vendor's client of that type. */
    default <C> Optional<C> unwrap(Class<C> type) {
        return Optional.of(this).filter(type::isInstance).map(type::cast);
    }

    /** Disconnects within about a second, failing what is unreported. It may be repeated. */
    @Override
    void close();
}
