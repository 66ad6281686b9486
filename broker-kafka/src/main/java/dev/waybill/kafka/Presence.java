package dev.waybill.kafka;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.Metric;
import org.jspecify.annotations.Nullable;

/**
 * Whether a member is in its group and in touch with the coordinator. The consumer does not say, so this follows its
 * count of answered heartbeats. Thread-safe.
 */
final class Presence implements AutoCloseable {
    private static final int PERIOD_MS = 250;

    private final Admin admin;
    private final String group;
    private final Duration longestSilence;
    private final Metric heartbeats;
    private final Future<?> task;
    private volatile @Nullable String memberId;
    private volatile long lastHeard;
    private volatile boolean asking;
    private @Nullable Object lastCount;

    /** Call it on the consumer's thread. */
    Presence(Cluster cluster, Watch watch, String group, Consumer<?, ?> consumer) {
        this.group = group;
        admin = cluster.admin();
        longestSilence = cluster.settings().longestSilence();
        heartbeats = consumer.metrics().values().stream()
                .filter(metric -> metric.metricName().name().equals("heartbeat-total"))
                .findAny()
                .orElseThrow();
        task = watch.every(PERIOD_MS, this::check);
    }

    void joined(String id) {
        lastHeard = System.nanoTime();
        memberId = id;
    }

    void evicted() {
        memberId = null;
    }

    boolean isAttached() {
        return memberId != null && silence() < longestSilence.toNanos();
    }

    @Override
    public void close() {
        memberId = null;
        task.cancel(false);
    }

    private long silence() {
        return System.nanoTime() - lastHeard;
    }

    private void check() {
        Object count = heartbeats.metricValue();
        String id = memberId;
        if (!count.equals(lastCount)) {
            lastCount = count;
            lastHeard = System.nanoTime();
        } else if (id != null && !asking && silence() > longestSilence.toNanos() / 2) {
            askWhetherRebalancing(id);
        }
    }

    /** A member that waits for the others to rejoin sends no heartbeats, however long they take. */
    private void askWhetherRebalancing(String id) {
        asking = true;
        var options = new DescribeConsumerGroupsOptions().timeoutMs((int) longestSilence.toMillis());
        var unused = requireNonNull(admin.describeConsumerGroups(List.of(group), options)
                        .describedGroups()
                        .get(group))
                .whenComplete((description, failure) -> {
                    if (description != null
                            && description.groupState() == GroupState.PREPARING_REBALANCE
                            && description.members().stream()
                                    .anyMatch(member -> member.consumerId().equals(id))) {
                        lastHeard = System.nanoTime();
                    }
                    asking = false;
                });
    }
}
