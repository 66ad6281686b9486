package dev.waybill.spi;

/**
 * What the broker has recorded about a topic.
 *
 * @param keying whether it is keyed
 * @param partitions how many partitions it has, at least 1
 * @param maxMessageBytes the largest {@link Frame#size()} that it is sure to take
 */
public record Layout(Keying keying, int partitions, int maxMessageBytes) {

    /** Whether a topic is keyed. */
    public enum Keying {
        /** It was created keyed. */
        KEYED,
        /** It was created unkeyed. */
        UNKEYED,
        /** Someone else created it, and it serves either way. */
        ADOPTED
    }
}
