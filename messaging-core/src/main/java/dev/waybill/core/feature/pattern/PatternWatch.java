package dev.waybill.core.feature.pattern;

import dev.waybill.ConfigurationException;
import dev.waybill.MessagingNotSupportedException;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.Topics;
import dev.waybill.core.handle.Feed;
import dev.waybill.core.handle.LiveSubscription;
import dev.waybill.core.handle.Services;
import dev.waybill.core.receive.Pump;
import dev.waybill.core.runtime.Failures;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.runtime.Patrol;
import dev.waybill.core.runtime.ThrottledLog;
import dev.waybill.core.topology.Faults;
import dev.waybill.spi.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.slf4j.event.Level;

/**
 * Adds the topics that match to a subscription, those that appear later too. A deleted one is dropped by its own pump.
 */
public final class PatternWatch {
    private static final Duration LOOK = Duration.ofSeconds(2);

    private final ThrottledLog failures = new ThrottledLog(PatternWatch.class, Level.WARN);
    private final Services services;
    private final Topics.Matching<?> pattern;
    private final SubscribeOptions options;
    private final LiveSubscription subscription;

    private PatternWatch(
            Services services, Topics.Matching<?> pattern, SubscribeOptions options, LiveSubscription subscription) {
        this.services = services;
        this.pattern = pattern;
        this.options = options;
        this.subscription = subscription;
    }

    /** Blocks until the subscription reads what matches now, and watches for more until it closes. */
    public static void start(
            Services services, Topics.Matching<?> pattern, SubscribeOptions options, LiveSubscription subscription) {
        Feed.checkOrder(options, "A pattern may match a keyed topic");
        PatternWatch watch = new PatternWatch(services, pattern, options, subscription);
        subscription.read(watch.unread().stream()
                .flatMap(name -> watch.feeds(name, options).stream())
                .toList());

        Patrol patrol = new Patrol(services.scheduler(), LOOK, watch::look);
        patrol.start();
        Runnable stopListening = services.topology().onChange(patrol::hurry);
        Futures.whenDone(subscription.closing(), (closing, failure) -> {
            patrol.stop();
            stopListening.run();
        });
    }

    private List<String> unread() {
        Set<String> read = Set.copyOf(subscription.topics());
        return Faults.translating(services.topology()::topics).stream()
                .filter(pattern.pattern().asMatchPredicate())
                .filter(name -> !read.contains(name))
                .toList();
    }

    /** None if the topic has gone again. */
    private List<Feed> feeds(String name, SubscribeOptions subscribing) {
        Topic<?> described = pattern.describe().apply(name);
        if (!described.name().equals(name)) {
            throw new ConfigurationException(
                    "The pattern described the topic %s as %s. Make the descriptor from the name that is given."
                            .formatted(name, described.name()));
        }
        return Faults.translating(() -> services.topology().asRecorded(described))
                .map(topic -> Feed.of(services, topic, subscribing, Pump.Upkeep.FOLLOWS))
                .orElse(List.of());
    }

    /** One topic that cannot be read must not keep the others out. */
    private void look() {
        List<String> problems = new ArrayList<>();
        attempt(
                "list the topics",
                () -> unread().forEach(name -> attempt("read " + name, () -> add(name), problems)),
                problems);
        subscription.setTrouble(problems.stream().findFirst());
    }

    private void attempt(String what, Runnable step, List<String> problems) {
        try {
            step.run();
        } catch (RuntimeException e) {
            if (!subscription.closing().isDone()) {
                String problem = "The %s could not %s, and will try again: %s"
                        .formatted(Text.printable(subscription.toString()), what, Failures.message(e));
                failures.write(() -> problem);
                problems.add(problem);
            }
        }
    }

    /** All that a new topic holds was published after subscribing. A broker that cannot go back has kept none of it. */
    private void add(String name) {
        try {
            subscription.read(feeds(name, options.startAt(StartAt.earliest())));
        } catch (MessagingNotSupportedException e) {
            subscription.read(feeds(name, options.startAt(StartAt.latest())));
        }
    }
}
