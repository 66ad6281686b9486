package dev.waybill.pubsub;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.spi.Deadline;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class AudienceTest {
    private final List<CompletableFuture<Boolean>> looks = new ArrayList<>();
    private final Audience forgetful = new Audience(
            deadline -> {
                looks.add(new CompletableFuture<>());
                return looks.get(looks.size() - 1);
            },
            Duration.ZERO);

    private CompletableFuture<Boolean> ask() {
        return forgetful.exists(Deadline.after(Duration.ofMinutes(1)));
    }

    @Test
    void noFromALookThatBeganEarlierIsCheckedAgainOnceForAll() {
        List<CompletableFuture<Boolean>> answers = List.of(ask(), ask(), ask());

        looks.get(0).complete(false);
        looks.get(1).complete(true);

        assertThat(answers).extracting(answer -> answer.getNow(null)).containsExactly(false, true, true);
        assertThat(looks).hasSize(2);
    }

    @Test
    void lastGroupsRemovalIsNoticedOnceTheYesIsOld() {
        forgetful.confirm();
        CompletableFuture<Boolean> answer = ask();

        looks.get(0).complete(false);

        assertThat(answer).isCompletedWithValue(false);
    }

    @Test
    void lookThatIsThrottledFallsBackOnAnEarlierYesAndOnNothingElse() {
        TransportException throttled = new TransportException(Fault.UNAVAILABLE, "Throttled.");
        CompletableFuture<Boolean> first = ask();
        looks.get(0).completeExceptionally(throttled);
        forgetful.confirm();
        CompletableFuture<Boolean> later = ask();
        looks.get(1).completeExceptionally(throttled);

        assertThat(first).isCompletedExceptionally();
        assertThat(later).isCompletedWithValue(true);
    }
}
