package dev.waybill.kafka;

import dev.waybill.spi.Causes;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;

/**
 * Removes what the only group of a topic has settled. That only frees space, so nobody waits for it, and the next time
 * makes up for a failure.
 */
final class Trimmer {
    /** The broker writes a checkpoint file each time. */
    private static final Duration INTERVAL = Duration.ofSeconds(5);

    private final Admin admin;
    private final Map<TopicPartition, RecordsToDelete> settled = new HashMap<>();
    private volatile boolean enabled;
    private Deadline due = Deadline.after(Duration.ZERO);

    Trimmer(Admin admin, Destination topic) {
        this.admin = admin;
        enabled = Topics.isKeptUntilSettled(topic);
    }

    void confirmed(Commit commit) {
        if (enabled) {
            commit.offsets.forEach(
                    (partition, at) -> settled.put(partition, RecordsToDelete.beforeOffset(at.offset())));
        }
    }

    void trimIfDue() {
        if (!settled.isEmpty() && due.hasPassed()) {
            trim();
        }
    }

    void trim() {
        if (settled.isEmpty()) {
            return;
        }
        var unused = admin.deleteRecords(Map.copyOf(settled)).all().whenComplete((done, failure) -> {
            if (failure != null && Causes.of(failure).anyMatch(AuthorizationException.class::isInstance)) {
                enabled = false; // The client logs each refusal as an error.
            }
        });
        settled.clear();
        due = Deadline.after(INTERVAL);
    }
}
