package dev.waybill;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Who a subscription is, and how it handles its messages. */
public sealed interface SubscribeOptions permits SubscribeOptionsValue {

    /**
     * An instance of a durable group. The group gets every message at least once, running or not, and its instances
     * share the work. Its name follows the rules for a topic's.
     */
    static SubscribeOptions group(String name) {
        return SubscribeOptionsValue.of(Optional.of(Rules.name("group", name)), StartAt.earliest());
    }

    /** The group; empty for a broadcast. */
    Optional<String> group();

    /**
     * This instance's own copy of the topic, from now on. It leaves nothing on the broker, so it has no dead letters:
     * {@link MessagingObserver#onMessageLost} hears of what it gives up.
     */
    static SubscribeOptions broadcast() {
        return SubscribeOptionsValue.of(Optional.empty(), StartAt.latest());
    }

    /** Sets where a new group or a broadcast starts. A group that exists carries on where it was. */
    SubscribeOptions startAt(StartAt start);

    /** Where it starts. */
    StartAt startAt();

    /** Sets how many handlers run at a time; 64 by default. */
    SubscribeOptions concurrency(int handlers);

    /** How many handlers run at a time. */
    int concurrency();

    /**
     * Sets how much is held in memory, waiting or running: 4,000 messages for each partition and 32 MiB in all by
     * default. One fetch may overshoot it.
     */
    SubscribeOptions window(int messagesPerPartition, long bytes);

    /** How much is held in memory. */
    Window window();

    /** Sets how failures are retried. */
    SubscribeOptions retry(RetryPolicy policy);

    /** How failures are retried. */
    RetryPolicy retry();

    /** Drops what the retry policy gives up on, and tells {@link MessagingObserver#onMessageLost} of each. */
    SubscribeOptions withoutDeadLetters();

    /** Whether what is given up on is kept. */
    boolean keepsDeadLetters();

    /**
     * Interrupts a handler that runs longer than this, and fails its attempt with {@link HandlerTimeoutException}. Its
     * key waits until it has really returned. There is none by default.
     */
    SubscribeOptions handlerTimeout(Duration timeout);

    /** The handler timeout, if one was set. */
    Optional<Duration> handlerTimeout();

    /** Sets when messages are stale, and what becomes of them. */
    SubscribeOptions expiry(Expiry expiry);

    /** When messages are stale, and what becomes of them. */
    Expiry expiry();

    /** Gives each partition a circuit breaker. There is none by default. */
    SubscribeOptions circuitBreaker(CircuitBreaker breaker);

    /** The circuit breaker, if one was set. */
    Optional<CircuitBreaker> circuitBreaker();

    /** Adds a behaviour, inside the broker's and inside those added earlier. */
    SubscribeOptions behavior(IngressBehavior behavior);

    /** This subscription's own behaviours, outermost first. */
    List<IngressBehavior> behaviors();
}
