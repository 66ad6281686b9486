package dev.waybill.spi;

/**
 * A topic as the transport sees it.
 *
 * @param name the native name
 * @param kind what it is for, which selects its retention
 * @param keyed whether to create it keyed
 * @param partitions how many partitions to create; on some brokers an unkeyed topic has just one
 */
public record Destination(String name, Kind kind, boolean keyed, int partitions) {

    /** What a topic is for. */
    public enum Kind {
        /** An application's topic, under the broker's own retention. */
        TOPIC,
        /**
         * One group's dead letters. Nothing expires, what its only group has acknowledged is removed, and it takes any
         * message of a {@link #TOPIC} with 16 KiB of headers more.
         */
        DEAD_LETTERS,
        /**
         * Messages on their way to a topic or a group: replayed, retried or delayed. They are kept as
         * {@link #DEAD_LETTERS} are, and its only group may hold one for 20 minutes.
         */
        REDELIVERIES,
        /** An endpoint's requests, which are worthless after a few minutes. */
        REQUESTS,
        /** A reply inbox, read without a group, and as short-lived as {@link #REQUESTS}. */
        REPLIES
    }
}
