package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RetryPolicyTest {
    private final Exception failure = new IOException("down");

    @Test
    void waitsDoubleFromASecondToThirtyAndEndAfterTenAttempts() {
        RetryPolicy policy = RetryPolicy.defaults().withoutJitter();

        assertThat(IntStream.rangeClosed(1, 9)
                        .mapToObj(attempt ->
                                policy.next(attempt, failure).orElseThrow().toSeconds()))
                .containsExactly(1L, 2L, 4L, 8L, 16L, 30L, 30L, 30L, 30L);
        assertThat(policy.next(10, failure)).isEmpty();
    }

    @Test
    void jitterSpreadsWaitsOverTheWholeBackoff() {
        List<Long> waits = Stream.generate(() ->
                        RetryPolicy.defaults().next(3, failure).orElseThrow().toMillis())
                .limit(2_000)
                .toList();

        assertThat(Collections.min(waits)).isBetween(0L, 400L);
        assertThat(Collections.max(waits)).isBetween(3_600L, 4_000L);
    }

    @Test
    void aPermanentCauseEndsTheAttempts() {
        Exception wrapped = new CompletionException(new PermanentFailureException("no such customer"));

        assertThat(RetryPolicy.defaults().next(1, wrapped)).isEmpty();
        assertThat(RetryPolicy.defaults()
                        .givingUpOn(IOException.class)
                        .next(1, new UncheckedIOException(new IOException())))
                .isEmpty();
        assertThat(RetryPolicy.defaults().givingUpOn(IOException.class).next(1, new IllegalStateException()))
                .isPresent();
    }

    @Test
    void foreverHoldsEvenAPermanentFailureWithoutOverflowing() {
        assertThat(RetryPolicy.forever()
                        .withoutJitter()
                        .next(Integer.MAX_VALUE, new PermanentFailureException("never")))
                .contains(Duration.ofSeconds(30));
    }

    @Test
    void aCycleOfCausesIsSurvived() {
        Exception first = new Exception();
        first.initCause(new Exception(first));

        assertThat(RetryPolicy.defaults().next(1, first)).isPresent();
    }

    @Test
    void mistakesAreRefused() {
        assertThatThrownBy(() -> RetryPolicy.attempts(0))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("from 1");
        assertThatThrownBy(() -> RetryPolicy.defaults().backoff(Duration.ofSeconds(2), Duration.ofSeconds(1)))
                .hasMessageContaining("Swap");
        assertThatThrownBy(() -> RetryPolicy.forever().givingUpOn(IOException.class))
                .hasMessageContaining("never gives up");
    }
}
