package dev.waybill.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.toSet;

import dev.waybill.spi.Causes;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Asks the cluster about the topics in use, on a thread of its own. Kafka's clients wait for ever for a deleted topic,
 * and do not say when they are out of touch.
 */
final class Watch implements AutoCloseable {
    private static final int TOPIC_PERIOD_MS = 1000;
    private static final int TIMEOUT_MS = 3000;

    private final Admin admin;
    private final Set<Watched> watched = ConcurrentHashMap.newKeySet();
    private final ScheduledThreadPoolExecutor timer;

    Watch(Cluster cluster) {
        admin = cluster.admin();
        timer = new ScheduledThreadPoolExecutor(
                1, cluster.settings().threads("watch"), new ThreadPoolExecutor.DiscardPolicy());
        timer.setRemoveOnCancelPolicy(true);
        var unused = every(TOPIC_PERIOD_MS, this::look);
    }

    /** Runs a task that never blocks, until it is cancelled. */
    Future<?> every(int millis, Runnable task) {
        return timer.scheduleWithFixedDelay(task, millis, millis, MILLISECONDS);
    }

    /** Runs a brief task later, unless it is cancelled. */
    Future<?> after(Duration delay, Runnable task) {
        return timer.schedule(task, delay.toMillis(), MILLISECONDS);
    }

    /** Watches a topic until the result is closed. {@code onDeleted} runs once, on any thread. */
    Watched add(TopicDescription topic, Runnable onDeleted) {
        Watched entry = new Watched(topic, onDeleted);
        watched.add(entry);
        return entry;
    }

    /** Tells the topic's watchers at once that this process has deleted it. */
    void deleted(TopicDescription topic) {
        watched.stream()
                .filter(entry -> entry.id.equals(topic.topicId()))
                .toList()
                .forEach(Watched::markDeleted);
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }

    private void look() {
        List<Watched> asked = List.copyOf(watched);
        if (asked.isEmpty()) {
            return;
        }
        Set<String> names = asked.stream().map(entry -> entry.name).collect(toSet());
        var answers = admin.describeTopics(names, new DescribeTopicsOptions().timeoutMs(TIMEOUT_MS))
                .topicNameValues();
        for (Watched entry : asked) {
            var unused =
                    requireNonNull(answers.get(entry.name)).toCompletionStage().whenCompleteAsync(entry::update, timer);
        }
    }

    /** What was last heard of one topic. Any thread may read it. */
    final class Watched implements AutoCloseable {
        private final String name;
        private final Uuid id;
        private final Runnable onDeleted;
        private volatile int partitions;
        private volatile boolean reachable = true;
        private volatile boolean deleted;
        private boolean suspect;

        private Watched(TopicDescription topic, Runnable onDeleted) {
            name = topic.name();
            id = topic.topicId();
            partitions = topic.partitions().size();
            this.onDeleted = onDeleted;
        }

        int partitions() {
            return partitions;
        }

        boolean isReachable() {
            return reachable;
        }

        /** Whether it is gone, even if another has taken its name. */
        boolean isDeleted() {
            return deleted;
        }

        @Override
        public void close() {
            watched.remove(this);
        }

        private void update(@Nullable TopicDescription topic, @Nullable Throwable failure) {
            boolean absent =
                    failure != null && Causes.of(failure).anyMatch(UnknownTopicOrPartitionException.class::isInstance);
            reachable = topic != null || absent;
            if (topic != null && topic.topicId().equals(id)) {
                suspect = false;
                partitions = Math.max(partitions, topic.partitions().size());
            } else if (reachable) {
                // One answer may come from a broker that lags.
                if (suspect) {
                    markDeleted();
                }
                suspect = true;
            }
        }

        private void markDeleted() {
            if (watched.remove(this)) {
                deleted = true;
                onDeleted.run();
            }
        }
    }
}
