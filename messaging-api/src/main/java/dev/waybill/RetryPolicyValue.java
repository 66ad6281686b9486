package dev.waybill;

import dev.waybill.spi.Causes;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ThreadLocalRandom;

/** {@code inPlace} is present if the policy is durable, and then governs the first attempts. */
record RetryPolicyValue(
        OptionalInt maxAttempts,
        Duration first,
        Duration longest,
        boolean jitter,
        List<Class<? extends Throwable>> permanent,
        Optional<RetryPolicyValue> inPlace,
        boolean allowsReordering)
        implements RetryPolicy {
    static RetryPolicy of(OptionalInt maxAttempts) {
        return new RetryPolicyValue(
                maxAttempts, Duration.ofSeconds(1), Duration.ofSeconds(30), true, List.of(), Optional.empty(), false);
    }

    RetryPolicyValue {
        if (inPlace.isPresent() && longest.compareTo(Rules.LONGEST_DELAY) > 0) {
            throw new ConfigurationException(
                    "A durable retry waits 30 days at most, but the longest backoff is " + longest + ". Shorten it.");
        }
    }

    @Override
    public RetryPolicy backoff(Duration first, Duration longest) {
        if (Rules.notNegative("The first backoff", first).compareTo(Rules.notNegative("The longest backoff", longest))
                > 0) {
            throw new ConfigurationException(
                    "The first backoff, %s, is longer than the longest, %s. Swap them.".formatted(first, longest));
        }
        return new RetryPolicyValue(maxAttempts, first, longest, jitter, permanent, inPlace, allowsReordering);
    }

    @Override
    public RetryPolicyValue withoutJitter() {
        return new RetryPolicyValue(
                maxAttempts,
                first,
                longest,
                false,
                permanent,
                inPlace.map(RetryPolicyValue::withoutJitter),
                allowsReordering);
    }

    @Override
    public RetryPolicy givingUpOn(Class<? extends Throwable> type) {
        if (maxAttempts.isEmpty()) {
            throw new ConfigurationException(
                    "RetryPolicy.forever() never gives up. Start from RetryPolicy.attempts(n) instead.");
        }
        return new RetryPolicyValue(
                maxAttempts, first, longest, jitter, Rules.append(permanent, type), inPlace, allowsReordering);
    }

    @Override
    public RetryPolicy durableAfter(RetryPolicy policy) {
        RetryPolicyValue quick = (RetryPolicyValue) policy;
        if (quick.inPlace.isPresent()
                || quick.maxAttempts.isEmpty()
                || quick.maxAttempts.getAsInt() >= maxAttempts.orElse(Integer.MAX_VALUE)) {
            throw new ConfigurationException(
                    "No attempt is left to be durable. The attempts in place count towards the total, so give the durable policy more of them than that.");
        }
        return new RetryPolicyValue(
                maxAttempts, first, longest, jitter, permanent, Optional.of(quick), allowsReordering);
    }

    @Override
    public RetryPolicy allowingReordering() {
        return new RetryPolicyValue(maxAttempts, first, longest, jitter, permanent, inPlace, true);
    }

    @Override
    public Optional<Duration> longestDurableWait() {
        return inPlace.map(quick -> longest);
    }

    @Override
    public boolean waitsOnBroker(int attempt) {
        return inPlace.isPresent() && attempt >= attemptsInPlace();
    }

    @Override
    public boolean isPermanent(Throwable failure) {
        return Causes.isPermanent(failure)
                || Causes.of(failure).anyMatch(cause -> permanent.stream().anyMatch(type -> type.isInstance(cause)))
                || inPlace.filter(quick -> quick.isPermanent(failure)).isPresent();
    }

    @Override
    public Optional<Duration> next(int attempt, Throwable failure) {
        if (maxAttempts.isPresent() && (attempt >= maxAttempts.getAsInt() || isPermanent(failure))) {
            return Optional.empty();
        }
        return Optional.of(
                attempt < attemptsInPlace()
                        ? inPlace.orElseThrow().backoff(attempt - 1)
                        : backoff(attempt - attemptsInPlace()));
    }

    private int attemptsInPlace() {
        return inPlace.map(quick -> quick.maxAttempts.getAsInt()).orElse(1);
    }

    private Duration backoff(int doublings) {
        long ceiling = (long) Math.min(Math.scalb((double) first.toNanos(), doublings), (double) longest.toNanos());
        return Duration.ofNanos(jitter ? ThreadLocalRandom.current().nextLong(ceiling + 1) : ceiling);
    }
}
