package dev.waybill.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.DeadLetter;
import dev.waybill.DeadLetters;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingNotSupportedException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Reads a group's dead letters on any broker, whether it can count and peek or not. */
final class Letters {
    private static final int ALL = 1_000;

    private Letters() {}

    /** Waits until the instance has dead-lettered that many messages in all. */
    static void awaitWritten(Rig rig, MessageBroker broker, int count) {
        rig.eventually(() -> assertThat(rig.heard(broker).deadLetters)
                .as("dead letters written")
                .hasSize(count));
    }

    /** All of them, oldest first. They stay where they are. */
    static List<DeadLetter> read(DeadLetters letters) {
        List<DeadLetter> all = new CopyOnWriteArrayList<>();
        try {
            all.addAll(letters.peek(ALL));
        } catch (MessagingNotSupportedException e) {
            letters.discard(letter -> {
                all.add(letter);
                return false;
            });
        }
        letters.count()
                .ifPresent(count ->
                        assertThat(count).as("the count of dead letters").isEqualTo(all.size()));
        return all;
    }

    /** A body as text. */
    static String text(DeadLetter letter) {
        return new String(letter.body(), UTF_8);
    }
}
