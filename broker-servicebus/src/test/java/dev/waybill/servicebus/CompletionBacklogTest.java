package dev.waybill.servicebus;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CompletionBacklogTest {
    /** A handler that takes no time, on one key whose completions take 20 ms each. */
    @Test
    void busyKeyStaysAboutASecondAheadOfItsCompletions() {
        CompletionBacklog backlog = new CompletionBacklog(0);
        int unconfirmed = 0;
        for (long millis = 0; millis < 60_000; millis += 20) {
            for (int room = backlog.room(millis * 1_000_000); room > 0; room--) {
                backlog.asked();
                unconfirmed++;
            }
            assertThat(unconfirmed).isBetween(32, 32 + 50);
            backlog.confirmed();
            unconfirmed--;
        }
    }
}
