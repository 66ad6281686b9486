package dev.waybill.kafka;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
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
    private volatile boolean attached;
    private @Nullable String memberId;
    private long lastHeard = System.nanoTime();
    private long lastChecked = System.nanoTime();
    private boolean asking;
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

    synchronized void joined(String id) {
        memberId = id;
        lastHeard = System.nanoTime();
        attached = true;
    }

    synchronized void left() {
        memberId = null;
        attached = false;
    }

    boolean isAttached() {
        return attached;
    }

    @Override
    public void close() {
        left();
        task.cancel(false);
    }

    private void check() {
        Object count = heartbeats.metricValue(); // Outside the lock, since it takes one of the consumer's.
        long now = System.nanoTime();
        synchronized (this) {
            if (!count.equals(lastCount)) {
                lastCount = count;
                heard(lastChecked); // No later, since this process may have been frozen in between.
            }
            lastChecked = now;
            long silence = now - lastHeard;
            attached = memberId != null && silence < longestSilence.toNanos();
            if (memberId != null && !asking && silence > longestSilence.toNanos() / 2) {
                askWhetherRebalancing(memberId, now);
            }
        }
    }

    /** A member that waits for the others to rejoin sends no heartbeats, however long they take. */
    private void askWhetherRebalancing(String id, long now) {
        asking = true;
        var options = new DescribeConsumerGroupsOptions().timeoutMs((int) longestSilence.toMillis());
        var unused = admin.describeConsumerGroups(List.of(group), options).all().whenComplete((groups, failure) -> {
            ConsumerGroupDescription description = groups == null ? null : groups.get(group);
            synchronized (this) {
                asking = false;
                if (description != null
                        && description.groupState() == GroupState.PREPARING_REBALANCE
                        && description.members().stream()
                                .anyMatch(member -> member.consumerId().equals(id))) {
                    heard(now);
                }
            }
        });
    }

    private void heard(long time) {
        if (time - lastHeard > 0) {
            lastHeard = time;
        }
    }
}
