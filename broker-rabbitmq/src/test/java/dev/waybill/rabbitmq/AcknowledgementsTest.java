package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AcknowledgementsTest {
    private final Acknowledgements acks = new Acknowledgements();

    @Test
    void serverGetsEachFinishedMessageOnceAndInItsKeysOrder() throws IOException {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            Acknowledgements tested = new Acknowledgements();
            List<Queue<Long>> keys =
                    Stream.<Queue<Long>>generate(ArrayDeque::new).limit(5).toList();
            Map<Long, Integer> keyOf = new HashMap<>();
            NavigableSet<Long> onServer = new TreeSet<>();
            Set<Long> finished = new HashSet<>();
            Acknowledgements.Commands server = (tag, andAllBefore) -> {
                assertThat(onServer).as("an unknown tag closes the channel").contains(tag);
                Set<Long> covered = onServer.subSet(andAllBefore ? 0 : tag, true, tag, true);
                assertThat(finished).containsAll(covered);
                covered.clear();
                assertThat(onServer.headSet(tag))
                        .noneMatch(earlier -> keyOf.get(earlier).equals(keyOf.get(tag)));
            };
            long now = 0;
            for (long step = 1; step <= 200; step++) {
                int index = random.nextInt(keys.size());
                Queue<Long> key = keys.get(index);
                now += random.nextInt(5_000_000);
                if (random.nextBoolean()) {
                    key.add(step);
                    keyOf.put(step, index);
                    onServer.add(step);
                    tested.take(step, now);
                } else if (!key.isEmpty()) {
                    finished.add(key.peek());
                    tested.finish(key.remove(), now);
                } else {
                    tested.send(server, random.nextInt(10), now);
                }
            }
            tested.send(server, 0, now);
            assertThat(onServer)
                    .containsExactlyInAnyOrderElementsOf(
                            keys.stream().flatMap(Queue::stream).toList());
        }
    }

    @Test
    void messageWaitsBrieflyForAnEarlierOneAndNoLonger() throws IOException {
        List<String> sent = new ArrayList<>();
        Acknowledgements.Commands server = (tag, andAllBefore) -> sent.add(tag + (andAllBefore ? " and before" : ""));
        IntStream.rangeClosed(1, 4).forEach(tag -> acks.take(tag, 0));

        acks.finish(2, 0);
        acks.send(server, 10, 0);
        acks.finish(1, 0);
        acks.finish(4, 0);
        acks.send(server, 10, 0);
        assertThat(sent).containsExactly("2 and before");
        acks.send(server, 10, Duration.ofMillis(21).toNanos());
        assertThat(sent).containsExactly("2 and before", "4");
    }
}
