package dev.waybill.kafka;

import dev.waybill.spi.Deadline;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.consumer.RetriableCommitFailedException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.OffsetMetadataTooLarge;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Commits a member's progress outside transactions. Its callbacks too run on the thread that polls. */
final class PlainCommitter implements Committer {
    private static final Logger log = LoggerFactory.getLogger(PlainCommitter.class);
    /** The client logs each commit that fails. */
    private static final Duration INTERVAL_AFTER_FAILURE = Duration.ofMillis(500);

    private final Reader reader;
    private final Trimmer trimmer;
    private Deadline due = Deadline.after(Duration.ZERO);
    private boolean outstanding;
    private boolean unanswered;
    private boolean metadataRefused;
    private @Nullable AuthorizationException denied;

    PlainCommitter(Reader reader, Trimmer trimmer) {
        this.reader = reader;
        this.trimmer = trimmer;
    }

    @Override
    public boolean commitIfDue() {
        if (denied != null) {
            throw denied;
        }
        if (!reader.hasUnconfirmed()) {
            return false;
        }
        if (!outstanding && due.hasPassed()) {
            Commit commit = new Commit(reader.shards(), metadataRefused);
            due = Deadline.after(INTERVAL);
            reader.undisturbed(() -> {
                outstanding = true;
                reader.consumer().commitAsync(commit.offsets, (offsets, failure) -> completed(commit, failure));
                return commit;
            });
        }
        return true;
    }

    @Override
    public void commitNow(Deadline deadline) {
        while (reader.hasUnconfirmed()) {
            Commit commit = new Commit(reader.shards(), metadataRefused);
            boolean bare = metadataRefused;
            try {
                reader.undisturbed(() -> {
                    reader.consumer().commitSync(commit.offsets, deadline.left());
                    return commit;
                });
                confirmed(commit);
            } catch (OffsetMetadataTooLarge e) {
                if (bare) {
                    throw e;
                }
                dropMetadata();
            }
        }
    }

    /** Returns once no commit of its own can still arrive, where it would undo a transaction's. */
    void retire(Deadline deadline) {
        if (outstanding) {
            reader.undisturbed(() -> {
                reader.consumer().commitSync(Map.of(), deadline.left()); // It waits for the earlier ones.
                return this;
            });
        }
        if (outstanding || unanswered) {
            // Leaving the group voids it.
            throw new TimeoutException("An earlier commit has had no answer");
        }
    }

    private void completed(Commit commit, @Nullable Exception failure) {
        outstanding = false;
        if (failure == null) {
            confirmed(commit);
        } else if (failure instanceof AuthorizationException e) {
            denied = e;
        } else if (failure instanceof OffsetMetadataTooLarge) {
            dropMetadata();
        } else {
            unanswered |= failure instanceof RetriableCommitFailedException;
            log.debug("A commit failed, and will be made again.", failure);
            due = Deadline.after(INTERVAL_AFTER_FAILURE);
        }
    }

    private void confirmed(Commit commit) {
        commit.confirmed();
        trimmer.confirmed(commit);
    }

    private void dropMetadata() {
        if (!metadataRefused) {
            metadataRefused = true;
            log.warn(
                    "Kafka's offset.metadata.max.bytes is below {}, so a handover may repeat finished messages. Raise it.",
                    Progress.MAX_METADATA);
        }
    }
}
