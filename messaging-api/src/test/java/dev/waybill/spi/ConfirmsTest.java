package dev.waybill.spi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.Header;
import dev.waybill.Position;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class ConfirmsTest {
    private final TransportException refusal = new TransportException(Fault.REFUSED, "no");

    private final List<String> reports = new CopyOnWriteArrayList<>();
    private final Confirms confirms = new Confirms(Duration.ofMinutes(1));

    private Parcel parcel(String name) {
        return new Parcel() {
            @Override
            public byte[] key() {
                return name.substring(0, 1).getBytes(UTF_8);
            }

            @Override
            public byte[] body() {
                return new byte[0];
            }

            @Override
            public List<Header> headers() {
                return List.of();
            }

            @Override
            public int partition() {
                return 0;
            }

            @Override
            public boolean allowsNoSubscribers() {
                return false;
            }

            @Override
            public void stored(Position position) {
                reports.add(name + " stored");
            }

            @Override
            public void failed(TransportException why) {
                reports.add(name + " " + why.fault());
            }
        };
    }

    @Test
    void aFailureTakesOnlyItsOwnKeysFollowersAlongInWhateverOrderAnswersCome() {
        Random random = new Random(4);
        for (int round = 0; round < 100; round++) {
            reports.clear();
            List<Runnable> answers = new ArrayList<>();
            for (String name : List.of("a1", "a2", "b1", "a3", "b2")) {
                Confirms.Ticket ticket = confirms.add(parcel(name));
                answers.add(name.equals("a2") ? () -> ticket.failed(refusal) : () -> ticket.stored(null));
            }
            Collections.shuffle(answers, random);
            answers.forEach(Runnable::run);
            answers.forEach(Runnable::run);

            assertThat(reports)
                    .containsExactly("a1 stored", "a2 REFUSED", "b1 stored", "a3 OUTCOME_UNKNOWN", "b2 stored");
        }
    }

    @Test
    void breakingOffKeepsTheAnswersThatCameAndRefusesMore() {
        confirms.add(parcel("a1"));
        confirms.add(parcel("b1")).stored(null);

        confirms.breakOff("The link was cut.", null);

        assertThat(confirms.add(parcel("c1"))).isNull();
        assertThat(reports).containsExactly("a1 OUTCOME_UNKNOWN", "b1 stored", "c1 UNAVAILABLE");
    }

    @Test
    void silenceBreaksTheSender() {
        Confirms impatient = new Confirms(Duration.ofMillis(200));
        impatient.add(parcel("a1"));

        await().until(() -> !reports.isEmpty());

        assertThat(reports).containsExactly("a1 OUTCOME_UNKNOWN");
        assertThat(impatient.isBroken()).isTrue();
    }
}
