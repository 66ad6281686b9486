package dev.waybill.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PaceTest {
    private long now = Long.MAX_VALUE - 5; // The clock may wrap around.
    private final Pace pace = new Pace(Duration.ofMillis(100), () -> now);

    @BeforeEach
    void takeTheFirstTurn() throws InterruptedException {
        assertThat(waits(1)).containsExactly(0L);
    }

    @Test
    void anAnnouncedCommitCostsOneTurn() throws InterruptedException {
        pace.within(0);
        assertThat(waits(3)).containsExactly(0L, 100L, 100L);
    }

    @Test
    void anExpectedCommitIsLookedForLessAndLessOften() throws InterruptedException {
        pace.expectCommit();
        assertThat(waits(9)).containsExactly(1L, 2L, 4L, 8L, 16L, 32L, 64L, 100L, 100L);
    }

    @Test
    void furtherPublishesDoNotPutTheTurnOff() {
        pace.expectCommit();
        now += MILLISECONDS.toNanos(1);
        pace.expectCommit();
        assertThat(pace.untilTurn()).isZero();
    }

    @Test
    void aRestOutlastsEveryRequestButNotClosing() throws InterruptedException {
        pace.rest(MILLISECONDS.toNanos(30));
        pace.within(0);
        pace.expectCommit();
        assertThat(waits(1)).containsExactly(30L);
        pace.rest(Duration.ofDays(1).toNanos());
        pace.stop();
        assertThat(pace.awaitTurn()).isFalse();
    }

    private List<Long> waits(int turns) throws InterruptedException {
        List<Long> millis = new ArrayList<>();
        for (int i = 0; i < turns; i++) {
            long wait = pace.untilTurn();
            millis.add(NANOSECONDS.toMillis(wait));
            now += wait;
            assertThat(pace.awaitTurn()).isTrue();
        }
        return millis;
    }
}
