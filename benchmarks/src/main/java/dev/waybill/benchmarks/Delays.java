package dev.waybill.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.waybill.MessageBroker;
import dev.waybill.PublishOptions;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Times delayed messages, and live ones while many delayed ones wait. */
final class Delays {
    private static final SubscribeOptions GROUP = SubscribeOptions.group(Load.GROUP);
    private static final int WAITING = 100_000;
    private static final int PROBES = 200;
    private static final Duration LONGEST_PROBE = Duration.ofSeconds(6);

    private final Features features;
    private final MessageBroker broker;
    private final Answer answer;

    Delays(Features features, MessageBroker broker, Answer answer) {
        this.features = features;
        this.broker = broker;
        this.answer = answer;
    }

    /** Publishes with a delay of half a second, and consumes. */
    void through() throws Exception {
        Load plain = features.fresh();
        features.publishing("publish/plain", plain, features.plainly());
        features.consuming("consume/plain", plain, new Tally(plain), features.with(GROUP));

        Load delayed = features.fresh();
        Tally tally = Tally.inAnyOrder(delayed);
        features.publishing("publish/delayed", delayed, (load, topic) -> publish(load, topic, Duration.ofMillis(500)));
        features.consuming("consume/delayed", delayed, tally, features.with(GROUP));
    }

    /** The same live traffic on a topic with no delays, and on one where 100,000 wait for an hour. */
    void beside() throws Exception {
        Load plain = features.fresh();
        features.publishing("publish/plain", plain, features.plainly());
        features.consuming("consume/plain", plain, new Tally(plain), features.with(GROUP));

        Load live = features.fresh();
        Topic<Order> topic = ApiContender.topic(live);
        Load half = new Load(live.topic(), WAITING / 2, live.keys(), live.bytes(), 0);
        long empty = heap();
        publish(half, topic, Duration.ofHours(1));
        long halfFull = heap();
        publish(half, topic, Duration.ofHours(1));
        long full = heap();
        features.publishing("publish/waiting", live, features.plainly());
        features.consuming("consume/waiting", live, new Tally(live), features.with(GROUP));
        answer.note("heap: %+.1f MB with 50,000 waiting, %+.1f MB with 100,000"
                .formatted((halfFull - empty) / 1e6, (full - empty) / 1e6));
        noteLateness(topic);
    }

    private void publish(Load load, Topic<Order> topic, Duration delay) throws Exception {
        PublishOptions options = PublishOptions.defaults().delay(delay);
        ApiContender.publishEach(load, order -> broker.publishAsync(topic, order, options));
    }

    /** Each probe carries the time at which it is due in place of its price. */
    private void noteLateness(Topic<Order> topic) throws InterruptedException {
        BlockingQueue<Long> lateness = new LinkedBlockingQueue<>();
        List<Long> all = new ArrayList<>();
        try (Subscription reader = broker.subscribe(
                topic,
                GROUP,
                message -> lateness.add(System.nanoTime() - message.payload().cents()))) {
            for (int i = 1; i <= PROBES; i++) {
                Duration delay = LONGEST_PROBE.multipliedBy(i).dividedBy(PROBES);
                broker.publish(
                        topic,
                        new Order(i, "c-" + i, "probe", 1, System.nanoTime() + delay.toNanos(), "EUR", ""),
                        PublishOptions.defaults().delay(delay));
            }
            while (all.size() < PROBES) {
                all.add(requireNonNull(lateness.poll(1, TimeUnit.MINUTES), "A delayed message never came."));
            }
        }
        Collections.sort(all);
        if (all.get(0) < 0) {
            throw new IllegalStateException("A delayed message came early.");
        }
        answer.note("%d delays of up to 6 s among them came %.0f ms late at the median, %.0f ms at most"
                .formatted(PROBES, all.get(PROBES / 2) / 1e6, all.get(PROBES - 1) / 1e6));
    }

    private static long heap() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
