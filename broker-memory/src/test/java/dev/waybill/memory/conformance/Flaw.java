package dev.waybill.memory.conformance;

/** A mistake that an adapter might make. */
enum Flaw {
    /** Acknowledges on receipt. */
    EARLY_ACK,
    /** Acknowledges everything in a shard up to the message. */
    CUMULATIVE_ACK,
    /** Never tells the broker of an acknowledgement. */
    FORGOTTEN_ACK,
    /** Returns each poll backwards. */
    REORDERING,
    /** Reports some sends as stored without making them. */
    DROPPED_SEND,
    /** Reports dead letters as stored without sending them. */
    DROPPED_LETTER,
    /** Hands shards over without waiting for their handlers. */
    NO_DRAINING,
    /** Gives each member of a group its own copy. */
    UNSHARED_GROUP,
    /** Goes on fetching from paused shards. */
    IGNORED_PAUSE,
    /** Starts every group at the end. */
    LATE_START,
    /** Does not record whether a topic is keyed. */
    FORGOTTEN_KEYING,
    /** Leaves dead letters no room for their cause. */
    CRAMPED_LETTERS,
    /** Counts deliveries, but keeps no strike. */
    FORGOTTEN_STRIKES,
    /** Reports a send as stored, and again when it is. */
    DOUBLE_REPORT,
    /** Reports what is to wait on the broker as stored without sending it. */
    DROPPED_REDELIVERY,
    /** Claims to schedule messages, and delivers them at once. */
    IGNORED_DUE,
    /** Never finds the topics in which delayed messages wait. */
    UNSEEN_DELAYS,
    /** Moves a group to the beginning, whatever was asked. */
    BLUNT_SEEK,
    /** Says that every group is stopped. */
    UNSEEN_MEMBERS,
    /** Deletes no topic. */
    IGNORED_DELETE,
    /** Stores a transaction's output without acknowledging its input. */
    HALF_COMMIT
}
