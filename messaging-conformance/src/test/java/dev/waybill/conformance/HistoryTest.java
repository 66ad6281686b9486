package dev.waybill.conformance;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HistoryTest {
    /**
     * Reads a history. In {@code events}, {@code a0} is a successful call for a#0 and {@code a0!} a failed one;
     * {@code (a0} starts a call that {@code a0)} ends.
     */
    private static History history(String confirmed, String events) {
        List<Run> runs = new ArrayList<>();
        Map<Item, Integer> open = new HashMap<>();
        long tick = 0;
        for (String event : events.split(" ", -1)) {
            Item item = item(event.replaceAll("[()!]", ""));
            if (!event.endsWith(")")) {
                open.put(item, runs.size());
                runs.add(new Run(item, "x", ++tick, Run.UNFINISHED, false));
            }
            if (!event.startsWith("(")) {
                int run = open.get(item);
                runs.set(run, runs.get(run).ended(++tick, !event.endsWith("!")));
            }
        }
        return new History(
                Stream.of(confirmed.split(" ")).map(HistoryTest::item).collect(toSet()), runs);
    }

    private static Item item(String text) {
        return new Item(text.substring(0, 1), Integer.parseInt(text.substring(1)));
    }

    @Test
    void retriesAndParallelKeysAreFaultless() {
        History history = history("a0 a1 b0 b1", "(a0 b0! b0! b0 (b1 a0) a1 b1)");

        assertThatCode(history::assertFaultless).doesNotThrowAnyException();
    }

    @Test
    void messageThatNeverSucceededIsLost() {
        assertThat(history("a0 b0 c0 d0", "a0 b0! (c0").losses())
                .containsExactly(
                        "lost: b#0 was published but never handled",
                        "lost: c#0 was published but never handled",
                        "lost: d#0 was published but never handled");
    }

    @Test
    void anyCallAfterASuccessIsARepeat() {
        assertThat(history("a0 b0", "a0 b0 a0 b0!").repeats())
                .containsExactly(
                        "repeated: a#0 on x had already succeeded on x",
                        "repeated: b#0 on x had already succeeded on x");
    }

    @Test
    void longCallOverlapsEveryCallWithinIt() {
        assertThat(history("a0 a1 a2 a3", "(a0 a1 a2 a0) a3").overlaps())
                .containsExactly(
                        "overlap: a#1 on x started while a#0 on x was running",
                        "overlap: a#2 on x started while a#0 on x was running");
    }

    @Test
    void keyMayNotStartLateSkipOrPassAFailure() {
        assertThat(history("a0 a1", "a1 a0").disorder())
                .containsExactly("out of order: a#1 on x started when a#0 was due");
        assertThat(history("a0 a1 a2", "a0 a2 a1").disorder())
                .containsExactly("out of order: a#2 on x started when a#1 was due");
        assertThat(history("a0 a1", "a0! a1 a0").disorder())
                .containsExactly("out of order: a#1 on x started when a#0 was due");
    }

    @Test
    void replayIsOrderlyOnlyIfItIsInOrderAgain() {
        History replayed = history("a0 a1 a2 b0", "a0 a1 a2 a1 a2 b0");
        assertThatCode(replayed::assertOrderly).doesNotThrowAnyException();
        assertThatThrownBy(replayed::assertFaultless).hasMessageContaining("repeated: a#1");

        assertThatThrownBy(history("a0 a1 a2", "a0 a1 a2 a0 a2")::assertOrderly)
                .hasMessageContaining("a#2 on x started when a#1 was due");
    }

    @Test
    void unconfirmedMessageMayComeOrNot() {
        assertThatCode(history("a0 a2 a4", "a0 a2 a1 a4")::assertFaultless).doesNotThrowAnyException();
    }

    @Test
    void reportShowsAFewOfEachKind() {
        String many = IntStream.range(0, 25).mapToObj(i -> "b" + i).collect(joining(" "));

        assertThatThrownBy(history("a0 " + many, "a0 a0")::assertFaultless)
                .hasMessageContainingAll("repeated: a#0", "lost: b#9 ", "and 15 more like these")
                .hasMessageNotContaining("b#10");
    }

    @Test
    void anySingleDropRepeatOrSwapIsCaught() {
        Random random = new Random(1);
        for (int round = 0; round < 300; round++) {
            int[] next = new int[3];
            List<String> calls = new ArrayList<>(random.ints(40, 0, 3)
                    .mapToObj(key -> "abc".substring(key, key + 1) + next[key]++)
                    .toList());
            String confirmed = String.join(" ", calls);
            history(confirmed, confirmed).assertFaultless();

            int number = random.nextInt(next[0] - 1);
            int at = calls.indexOf("a" + number);
            switch (round % 3) {
                case 0 -> calls.remove(at);
                case 1 -> calls.add(random.nextInt(calls.size()), calls.get(at));
                default -> Collections.swap(calls, at, calls.indexOf("a" + (number + 1)));
            }

            assertThatThrownBy(history(confirmed, String.join(" ", calls))::assertFaultless, "%s", calls)
                    .hasMessageContaining(
                            List.of("lost", "repeated", "out of order").get(round % 3));
        }
    }
}
