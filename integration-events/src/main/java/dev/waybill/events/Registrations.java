package dev.waybill.events;

import dev.waybill.ConfigurationException;
import dev.waybill.MessageBroker;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topics;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * What the event groups on one broker handle. A group's instances share its messages whatever their types, so two that
 * handle different types would each refuse or ignore some of the other's.
 *
 * <p>Only the broker's open subscriptions count, so a registration ends however its subscription is closed.
 */
final class Registrations {
    // Nothing here may hold a broker or a subscription strongly, or it would never be collected.
    private static final Map<MessageBroker, Registrations> BY_BROKER = Collections.synchronizedMap(new WeakHashMap<>());

    private final Map<Subscription, List<Claim>> claims = new WeakHashMap<>();
    private final Lock starting = new ReentrantLock();

    private Registrations() {}

    static Registrations of(MessageBroker broker) {
        return BY_BROKER.computeIfAbsent(broker, absent -> new Registrations());
    }

    /** Refuses routers that have a rival, and otherwise subscribes and notes what the new subscriptions handle. */
    <S> S register(MessageBroker broker, SubscribeOptions options, List<TopicRouter> routers, Supplier<S> subscribe) {
        if (options.group().isEmpty()) {
            return subscribe.get();
        }
        String group = options.group().get();
        List<Claim> wanted = routers.stream().map(Claim::of).toList();
        starting.lock();
        try {
            List<Subscription> before = instances(broker, group);
            before.forEach(open -> wanted.forEach(claim -> refuseRival(group, open, claim)));
            S started = subscribe.get();
            // A pull does not give its subscription out.
            for (Subscription open : instances(broker, group)) {
                if (!before.contains(open)) {
                    claims.put(
                            open,
                            wanted.stream().filter(claim -> claim.touches(open)).toList());
                }
            }
            return started;
        } finally {
            starting.unlock();
        }
    }

    private static List<Subscription> instances(MessageBroker broker, String group) {
        return broker.subscriptions().stream()
                .filter(open -> open.group().filter(group::equals).isPresent())
                .toList();
    }

    private void refuseRival(String group, Subscription open, Claim ours) {
        for (Claim theirs : claims.getOrDefault(open, List.of())) {
            boolean overlap = theirs.name().equals(ours.name())
                    || theirs.reads().test(ours.name())
                    || open.topics().stream().anyMatch(theirs.reads().and(ours.reads()));
            if (overlap && !theirs.coverage().equals(ours.coverage())) {
                throw new ConfigurationException(
                        ("The group %s already handles [%s] on %s, and would take events from one that handles [%s]."
                                        + " Register all its types in one start(), or use another group.")
                                .formatted(group, theirs.coverage(), theirs.name(), ours.coverage()));
            }
        }
    }

    /** Which types are read on a topic, or on a pattern's topics. */
    private record Claim(String name, Predicate<String> reads, String coverage) {

        static Claim of(TopicRouter router) {
            Predicate<String> reads = router.topics() instanceof Topics.Matching<?> matching
                    ? matching.pattern().asMatchPredicate()
                    : router.name()::equals;
            return new Claim(router.name(), reads, router.coverage());
        }

        boolean touches(Subscription open) {
            return open.topic().equals(name) || open.topics().contains(name);
        }
    }
}
