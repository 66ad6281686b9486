package dev.waybill.core.receive;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AppetiteTest {
    private static final long MILLISECOND = 1_000_000;

    private final Appetite appetite = new Appetite(64, 0);
    private long now;

    /** Waits for the broker, then handles all that it asked for, 64 at a time. */
    private int round(long brokerMillis, long handlerNanos) {
        int asked = Math.min(4_000, appetite.messages());
        now += brokerMillis * MILLISECOND;
        appetite.fed(now);
        for (int i = 0; i < asked; i++) {
            now += handlerNanos / 64;
            appetite.finished();
            appetite.tick(now);
        }
        appetite.starved(now);
        return asked;
    }

    @Test
    void quickHandlersSoonGetTheWholeWindowEvenFromASlowBroker() {
        assertThat(IntStream.range(0, 3).map(i -> round(400, MILLISECOND))).containsExactly(128, 1_152, 4_000);
    }

    @Test
    void slowHandlersLeaveTheQueueToOthersAlsoAfterQuickOnes() {
        IntStream.range(0, 3).forEach(i -> round(1, MILLISECOND));
        round(1, 1_000 * MILLISECOND);

        assertThat(IntStream.range(0, 5).map(i -> round(1, 1_000 * MILLISECOND)))
                .allMatch(asked -> asked < 150);
    }
}
