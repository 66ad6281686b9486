package dev.waybill;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A topic as the broker has it.
 *
 * @param name its name
 * @param keyed whether it was created keyed; empty if someone else created it, and it serves either way
 * @param maxMessageBytes the largest message that it is sure to take
 * @param partitions in order, and one where the broker has none
 */
public record TopicDescription(String name, Optional<Boolean> keyed, int maxMessageBytes, List<Partition> partitions) {
    /** Copies the list. */
    public TopicDescription {
        partitions = List.copyOf(partitions);
    }

    /**
     * One partition. What the broker does not say is empty.
     *
     * @param number its number, from 0
     * @param start the offset of the oldest message held
     * @param end an offset past the newest message, and before any that is yet to come
     * @param published how many messages it has taken in all, which is good for measuring a rate. Where the broker
     *     counts only the whole, partition 0 has them all
     * @param leader the server that leads it
     * @param replicas the servers that hold it
     * @param inSyncReplicas those of them that are up to date
     */
    public record Partition(
            int number,
            OptionalLong start,
            OptionalLong end,
            OptionalLong published,
            Optional<String> leader,
            List<String> replicas,
            List<String> inSyncReplicas) {
        /** Copies the lists. */
        public Partition {
            replicas = List.copyOf(replicas);
            inSyncReplicas = List.copyOf(inSyncReplicas);
        }

        /** A partition of which only the number is known. */
        public static Partition of(int number) {
            OptionalLong unknown = OptionalLong.empty();
            return new Partition(number, unknown, unknown, unknown, Optional.empty(), List.of(), List.of());
        }
    }
}
