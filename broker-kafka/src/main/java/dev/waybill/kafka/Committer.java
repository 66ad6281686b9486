package dev.waybill.kafka;

import dev.waybill.spi.Causes;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.OffsetMetadataTooLarge;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Commits a member's progress. It runs on the thread that polls, as do its callbacks. */
final class Committer {
    static final Duration INTERVAL = Duration.ofMillis(100);

    private static final Logger log = LoggerFactory.getLogger(Committer.class);
    /** The client logs each commit that fails. */
    private static final Duration INTERVAL_AFTER_FAILURE = Duration.ofMillis(500);

    private final Reader reader;
    private final Admin admin;
    private volatile boolean removesSettled;
    private Deadline due = new Deadline(Duration.ZERO);
    private boolean outstanding;
    private boolean metadataRefused;
    private @Nullable AuthorizationException denied;

    Committer(Reader reader, Admin admin, boolean removesSettled) {
        this.reader = reader;
        this.admin = admin;
        this.removesSettled = removesSettled;
    }

    boolean hasUnconfirmed() {
        return reader.shards().stream().anyMatch(Shard::isUnconfirmed);
    }

    /** Starts a commit unless one is under way or has just been. Returns whether anything is unconfirmed. */
    boolean commitIfDue() {
        if (denied != null) {
            throw denied;
        }
        if (!hasUnconfirmed()) {
            return false;
        }
        if (!outstanding && due.hasPassed()) {
            Commit commit = new Commit();
            due = new Deadline(INTERVAL);
            reader.undisturbed(() -> {
                outstanding = true;
                reader.consumer().commitAsync(commit.offsets, (offsets, failure) -> completed(commit, failure));
                return commit;
            });
        }
        return true;
    }

    /** Blocks until everything finished so far is confirmed. */
    void commitNow(Deadline deadline) {
        while (hasUnconfirmed()) {
            Commit commit = new Commit();
            try {
                reader.undisturbed(() -> {
                    reader.consumer().commitSync(commit.offsets, deadline.left());
                    return commit;
                });
                commit.confirmed();
            } catch (OffsetMetadataTooLarge e) {
                if (commit.isBare) {
                    throw e;
                }
                dropMetadata();
            }
        }
    }

    private void completed(Commit commit, @Nullable Exception failure) {
        outstanding = false;
        if (failure == null) {
            commit.confirmed();
        } else if (failure instanceof AuthorizationException e) {
            denied = e;
        } else if (failure instanceof OffsetMetadataTooLarge) {
            dropMetadata();
        } else {
            log.debug("A commit failed, and will be made again.", failure);
            due = new Deadline(INTERVAL_AFTER_FAILURE);
        }
    }

    /** It only frees space, so nobody waits for it, and the next commit makes up for a failure. */
    private void removeBefore(Map<TopicPartition, OffsetAndMetadata> commits) {
        Map<TopicPartition, RecordsToDelete> settled = new HashMap<>();
        commits.forEach((partition, commit) -> settled.put(partition, RecordsToDelete.beforeOffset(commit.offset())));
        var unused = admin.deleteRecords(settled).all().whenComplete((done, failure) -> {
            if (failure != null && Causes.of(failure).anyMatch(AuthorizationException.class::isInstance)) {
                removesSettled = false; // The client logs each refusal as an error.
            }
        });
    }

    private void dropMetadata() {
        if (!metadataRefused) {
            metadataRefused = true;
            log.warn(
                    "Kafka's offset.metadata.max.bytes is below {}, so a handover may repeat finished messages. Raise it.",
                    Progress.MAX_METADATA);
        }
    }

    /** The unconfirmed progress at one moment. */
    private final class Commit {
        private final Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        private final Map<Shard, Long> versions = new HashMap<>();
        private final boolean isBare = metadataRefused;

        Commit() {
            for (Shard shard : reader.shards()) {
                if (shard.isUnconfirmed()) {
                    Progress progress = shard.tracker.progress();
                    offsets.put(shard.partition, (isBare ? Progress.at(progress.offset()) : progress).toCommit());
                    versions.put(shard, shard.tracker.version());
                }
            }
        }

        void confirmed() {
            versions.forEach(Shard::confirmed);
            if (removesSettled) {

                removeBefore(offsets);
            }
        }
    }
}
