package dev.waybill;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

record SubscribeOptionsValue(
        Optional<String> group,
        StartAt startAt,
        int concurrency,
        Window window,
        RetryPolicy retry,
        boolean keepsDeadLetters,
        Optional<Duration> handlerTimeout,
        Expiry expiry,
        Optional<CircuitBreaker> circuitBreaker,
        List<IngressBehavior> behaviors)
        implements SubscribeOptions {
    static final int DEFAULT_CONCURRENCY = 64;

    static SubscribeOptions of(Optional<String> group, StartAt start) {
        return new SubscribeOptionsValue(
                group,
                start,
                DEFAULT_CONCURRENCY,
                new Window(4_000, 32 << 20),
                RetryPolicy.defaults(),
                group.isPresent(),
                Optional.empty(),
                Expiry.defaults(),
                Optional.empty(),
                List.of());
    }

    static int checkConcurrency(int handlers) {
        return Rules.between("concurrency", handlers, 1, 100_000);
    }

    @Override
    public SubscribeOptions startAt(StartAt start) {
        return with(copy -> copy.startAt = requireNonNull(start));
    }

    @Override
    public SubscribeOptions concurrency(int handlers) {
        return with(copy -> copy.concurrency = checkConcurrency(handlers));
    }

    @Override
    public SubscribeOptions window(int messagesPerPartition, long bytes) {
        return with(copy -> copy.window = new Window(messagesPerPartition, bytes));
    }

    @Override
    public SubscribeOptions retry(RetryPolicy policy) {
        if (policy.longestDurableWait().isPresent() && group.isEmpty()) {
            throw new ConfigurationException(
                    "A broadcast leaves nothing on the broker, so it cannot retry durably. Use a group, or retry in place.");
        }
        return with(copy -> copy.retry = policy);
    }

    @Override
    public SubscribeOptions withoutDeadLetters() {
        return with(copy -> copy.keepsDeadLetters = false);
    }

    @Override
    public SubscribeOptions handlerTimeout(Duration timeout) {
        return with(copy -> copy.handlerTimeout = Optional.of(Rules.positive("handlerTimeout", timeout)));
    }

    @Override
    public SubscribeOptions expiry(Expiry value) {
        return with(copy -> copy.expiry = requireNonNull(value));
    }

    @Override
    public SubscribeOptions circuitBreaker(CircuitBreaker breaker) {
        return with(copy -> copy.circuitBreaker = Optional.of(breaker));
    }

    @Override
    public SubscribeOptions behavior(IngressBehavior behavior) {
        return with(copy -> copy.behaviors = Rules.append(behaviors, behavior));
    }

    private SubscribeOptions with(Consumer<Copy> change) {
        Copy copy = new Copy();
        change.accept(copy);
        return copy.value();
    }

    private final class Copy {
        StartAt startAt = startAt();
        int concurrency = concurrency();
        Window window = window();
        RetryPolicy retry = retry();
        boolean keepsDeadLetters = keepsDeadLetters();
        Optional<Duration> handlerTimeout = handlerTimeout();
        Expiry expiry = expiry();
        Optional<CircuitBreaker> circuitBreaker = circuitBreaker();
        List<IngressBehavior> behaviors = behaviors();

        SubscribeOptions value() {
            return new SubscribeOptionsValue(
                    group,
                    startAt,
                    concurrency,
                    window,
                    retry,
                    keepsDeadLetters,
                    handlerTimeout,
                    expiry,
                    circuitBreaker,
                    behaviors);
        }
    }
}
