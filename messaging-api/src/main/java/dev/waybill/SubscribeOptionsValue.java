package dev.waybill;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

record SubscribeOptionsValue(
        Optional<String> group,
        StartAt startAt,
        int concurrency,
        Window window,
        RetryPolicy retry,
        boolean keepsDeadLetters,
        Optional<Duration> handlerTimeout,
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
                List.of());
    }

    static int checkConcurrency(int handlers) {
        return Rules.between("concurrency", handlers, 1, 100_000);
    }

    @Override
    public SubscribeOptions startAt(StartAt start) {
        return new SubscribeOptionsValue(
                group, requireNonNull(start), concurrency, window, retry, keepsDeadLetters, handlerTimeout, behaviors);
    }

    @Override
    public SubscribeOptions concurrency(int handlers) {
        return new SubscribeOptionsValue(
                group, startAt, checkConcurrency(handlers), window, retry, keepsDeadLetters, handlerTimeout, behaviors);
    }

    @Override
    public SubscribeOptions window(int messagesPerPartition, long bytes) {
        return new SubscribeOptionsValue(
                group,
                startAt,
                concurrency,
                new Window(messagesPerPartition, bytes),
                retry,
                keepsDeadLetters,
                handlerTimeout,
                behaviors);
    }

    @Override
    public SubscribeOptions retry(RetryPolicy policy) {
        return new SubscribeOptionsValue(
                group,
                startAt,
                concurrency,
                window,
                requireNonNull(policy),
                keepsDeadLetters,
                handlerTimeout,
                behaviors);
    }

    @Override
    public SubscribeOptions withoutDeadLetters() {
        return new SubscribeOptionsValue(group, startAt, concurrency, window, retry, false, handlerTimeout, behaviors);
    }

    @Override
    public SubscribeOptions handlerTimeout(Duration timeout) {
        return new SubscribeOptionsValue(
                group,
                startAt,
                concurrency,
                window,
                retry,
                keepsDeadLetters,
                Optional.of(Rules.positive("handlerTimeout", timeout)),
                behaviors);
    }

    @Override
    public SubscribeOptions behavior(IngressBehavior behavior) {
        return new SubscribeOptionsValue(
                group,
                startAt,
                concurrency,
                window,
                retry,
                keepsDeadLetters,
                handlerTimeout,
                Rules.append(behaviors, behavior));
    }
}
