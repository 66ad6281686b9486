package dev.waybill.kafka;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** A member's unconfirmed progress at one moment. */
final class Commit {
    final Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    private final Map<Shard, Long> versions = new HashMap<>();

    /** A bare commit has no metadata. */
    Commit(Collection<Shard> shards, boolean bare) {
        for (Shard shard : shards) {
            if (shard.isUnconfirmed()) {
                Progress progress = shard.tracker.progress();
                offsets.put(shard.partition, (bare ? Progress.at(progress.offset()) : progress).toCommit());
                versions.put(shard, shard.tracker.version());
            }
        }
    }

    void confirmed() {
        versions.forEach(Shard::confirmed);
    }
}
