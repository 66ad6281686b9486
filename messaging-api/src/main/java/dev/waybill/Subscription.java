package dev.waybill;

import java.util.List;
import java.util.Optional;

/** A running subscription or responder. Thread-safe, and usable from its own handler. */
public interface Subscription extends AutoCloseable {

    /** A name that no other subscription has had, in any process. */
    String id();

    /** The name of the topic or endpoint; of several, their names with commas between; or the pattern. */
    String topic();

    /** The names of the topics that it reads now; none for a responder. */
    List<String> topics();

    /** Whether it answers requests. */
    boolean isResponder();

    /** Whether it feeds a {@link Pull}, whose reader works on another thread than the behaviours. */
    boolean isPull();

    /** The circuits of the partitions that it owns and has had messages from; none without a {@link CircuitBreaker}. */
    List<Circuit> circuits();

    /** The group; empty for a broadcast and for a responder. */
    Optional<String> group();

    /** How it is now. */
    Status status();

    /**
     * Starts no more handlers, and returns at once. Running handlers finish. This instance keeps its share of the
     * group's partitions, so their messages wait.
     */
    void pause();

    /** Carries on after {@link #pause()}. */
    void resume();

    /**
     * Lets running handlers finish, settles them and hands the rest back to the group, within the close timeout. It
     * blocks, except in its own handler, where it starts the closing and returns.
     */
    @Override
    void close();

    /** The states of a subscription. */
    enum Status {
        /** Attached to the broker and handling messages. */
        RUNNING,
        /** Attached to the broker, and paused. */
        PAUSED,
        /** Not attached, and trying to be. */
        RECONNECTING,
        /** Waiting for its handlers to finish. */
        CLOSING,
        /** Ended for good. */
        CLOSED
    }
}
