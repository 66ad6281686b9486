package dev.waybill.opentelemetry;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.waybill.MessageBroker;
import dev.waybill.Subscription;
import io.opentelemetry.api.metrics.ObservableLongMeasurement;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks the broker how far this instance's groups are behind, one question at a time and away from the collecting
 * thread. It starts with the first collection, so a service that exports no metrics never asks.
 */
final class LagPoller {
    private static final Logger LOG = LoggerFactory.getLogger(LagPoller.class);

    private final MessageBroker broker;
    private final Labels labels;
    private final ScheduledExecutorService executor;
    private final Pace pace;
    private final Map<Feed, Reading> readings = new ConcurrentHashMap<>();
    private final AtomicBoolean started = new AtomicBoolean();

    /**
     * @param pause between rounds of questions
     * @param shelfLife how long an answer is reported for
     */
    record Pace(Duration pause, Duration shelfLife) {}

    private record Feed(String topic, String group) {}

    private record Reading(long messages, long nanoTime) {}

    LagPoller(MessageBroker broker, Labels labels, ScheduledExecutorService executor, Pace pace) {
        this.broker = broker;
        this.labels = labels;
        this.executor = executor;
        this.pace = pace;
    }

    /** Reports the recent answers, and nothing where there is none. */
    void report(ObservableLongMeasurement measurement) {
        if (started.compareAndSet(false, true)) {
            var unused =
                    executor.scheduleWithFixedDelay(this::poll, 0, pace.pause().toNanos(), NANOSECONDS);
        }
        long now = System.nanoTime();
        readings.forEach((feed, reading) -> {
            if (now - reading.nanoTime() < pace.shelfLife().toNanos()) {
                measurement.record(reading.messages(), labels.of(feed.topic(), Optional.of(feed.group())));
            }
        });
    }

    private void poll() {
        Set<Feed> feeds = new LinkedHashSet<>();
        for (Subscription subscription : broker.subscriptions()) {
            Optional<String> group = subscription.group();
            for (String topic : subscription.topics()) {
                if (group.isPresent() && labels.names(topic, group)) {
                    feeds.add(new Feed(topic, group.get()));
                }
            }
        }
        readings.keySet().retainAll(feeds);
        for (Feed feed : feeds) {
            ask(feed)
                    .ifPresentOrElse(
                            messages -> readings.put(feed, new Reading(messages, System.nanoTime())),
                            () -> readings.remove(feed));
        }
    }

    private OptionalLong ask(Feed feed) {
        try {
            return broker.admin().lag(feed.topic(), feed.group()).total();
        } catch (RuntimeException e) {
            LOG.debug("The lag of {} on {} is unknown.", feed.group(), feed.topic(), e);
            return OptionalLong.empty();
        }
    }
}
