package dev.waybill;

import dev.waybill.spi.Causes;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ThreadLocalRandom;

record RetryPolicyValue(
        OptionalInt maxAttempts,
        Duration first,
        Duration longest,
        boolean jitter,
        List<Class<? extends Throwable>> permanent)
        implements RetryPolicy {

    static RetryPolicy of(OptionalInt maxAttempts) {
        return new RetryPolicyValue(maxAttempts, Duration.ofSeconds(1), Duration.ofSeconds(30), true, List.of());
    }

    @Override
    public RetryPolicy backoff(Duration first, Duration longest) {
        if (Rules.notNegative("The first backoff", first).compareTo(Rules.notNegative("The longest backoff", longest))
                > 0) {
            throw new ConfigurationException(
                    "The first backoff, %s, is longer than the longest, %s. Swap them.".formatted(first, longest));
        }
        return new RetryPolicyValue(maxAttempts, first, longest, jitter, permanent);
    }

    @Override
    public RetryPolicy withoutJitter() {
        return new RetryPolicyValue(maxAttempts, first, longest, false, permanent);
    }

    @Override
    public RetryPolicy givingUpOn(Class<? extends Throwable> type) {
        if (maxAttempts.isEmpty()) {
            throw new ConfigurationException(
                    "RetryPolicy.forever() never gives up. Start from RetryPolicy.attempts(n) instead.");
        }
        return new RetryPolicyValue(maxAttempts, first, longest, jitter, Rules.append(permanent, type));
    }

    @Override
    public Optional<Duration> next(int attempt, Throwable failure) {
        if (maxAttempts.isPresent() && (attempt >= maxAttempts.getAsInt() || isPermanent(failure))) {
            return Optional.empty();
        }
        long ceiling = (long) Math.min(Math.scalb((double) first.toNanos(), attempt - 1), (double) longest.toNanos());
        return Optional.of(Duration.ofNanos(jitter ? ThreadLocalRandom.current().nextLong(ceiling + 1) : ceiling));
    }

    private boolean isPermanent(Throwable failure) {
        return Causes.isPermanent(failure)
                || Causes.of(failure).anyMatch(cause -> permanent.stream().anyMatch(type -> type.isInstance(cause)));
    }
}
