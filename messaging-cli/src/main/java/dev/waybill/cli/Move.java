package dev.waybill.cli;

import dev.waybill.Batching;
import dev.waybill.Health;
import dev.waybill.MessageBroker;
import dev.waybill.RetryPolicy;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.spi.Text;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;

/** A move that is under way, and knows when it has caught up. */
final class Move implements AutoCloseable {
    private static final Duration TICK = Duration.ofMillis(250);

    /** Some brokers do not count as lag what they have handed over. */
    private static final Duration LULL = Duration.ofSeconds(1);

    /** Longer than any broker takes to give a killed move's messages to the next. */
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    /** A message that the target does not take waits with its key, and is never given up on. */
    private static final RetryPolicy RETRY =
            RetryPolicy.attempts(Integer.MAX_VALUE).backoff(Duration.ofMillis(200), Duration.ofSeconds(5));

    private final MessageBroker source;
    private final String topic;
    private final String group;
    private final Skipped skipped;
    private final Copier copier;
    private final Subscription subscription;

    /** Starts copying. */
    Move(Route route, boolean keyed, String group, StartAt start, Skipped skipped) {
        this.source = route.source();
        this.topic = route.from().name();
        this.group = group;
        this.skipped = skipped;
        this.copier = new Copier(route.target(), Inventory.bytes(route.to(), keyed));
        this.subscription = source.subscribeBatch(
                Inventory.bytes(topic, keyed),
                SubscribeOptions.group(group)
                        .startAt(start)
                        .concurrency(8)
                        .retry(RETRY)
                        .behavior(new AsStored()),
                new Batching(500, Duration.ofMillis(5)),
                copier);
    }

    long moved() {
        return copier.moved();
    }

    OptionalLong lag() {
        return source.admin().lag(topic, group).total();
    }

    /** Blocks until interrupted, or until the target refuses a message. */
    void follow(Screen screen) throws InterruptedException {
        while (true) {
            Thread.sleep(TICK.toMillis());
            Optional<Failure> failure = copier.takeFailure();
            if (failure.isPresent() && failure.get().exit() != Exit.DOWN) {
                throw failure.get();
            }
            failure.ifPresent(outage -> screen.warn(outage.reason() + " Trying again."));
        }
    }

    /** Blocks until what the source held at the start is copied, and throws if either end fails. */
    void catchUp(Duration idle) throws InterruptedException {
        long backlog = lag().orElse(0);
        copier.restartClocks(true);
        do {
            Thread.sleep(TICK.toMillis());
            throwAnyFailure();
        } while (!copier.isPastBacklog(LULL) || !hasCaughtUp(backlog, idle));
        Health health = source.health(); // A source that is down is silent too.
        if (!health.isUp()) {
            throw new Failure(Exit.DOWN, String.join(" ", health.problems()));
        }
        close();
        throwAnyFailure();
    }

    private void throwAnyFailure() {
        Optional<Failure> failure = copier.takeFailure();
        if (failure.isPresent()) {
            throw failure.get();
        }
    }

    private boolean hasCaughtUp(long backlog, Duration idle) {
        OptionalLong lag = lag();
        if (lag.orElse(0) > 0 && copier.isIdle(PATIENCE)) {
            throw new Failure(
                    Exit.TIMED_OUT,
                    "The source holds %s that did not come for %s. Another instance of the group may have them."
                            .formatted(Screen.count(lag.getAsLong(), "message"), Text.of(PATIENCE)));
        }
        // Producers that go on keep the lag above 0 for ever.
        return lag.equals(OptionalLong.of(0)) || (moved() + skipped.count() >= backlog && copier.isPastBacklog(idle));
    }

    /** Settles what the target holds, and hands the rest back. */
    @Override
    public void close() {
        Session.finish(subscription::close);
    }
}
