package dev.waybill.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.jdbc.OutboxTable.Entry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BacklogTest {

    @ParameterizedTest
    @ValueSource(ints = {1, 9_000, 10_000_000})
    void batchesKeepTheOrderAndTheLimits(int largest) {
        Random random = new Random(largest);
        List<Entry> entries = IntStream.range(0, Backlog.SHORTEST_LOOK)
                .mapToObj(id -> new Entry(id, random.nextInt(largest)))
                .toList();
        Backlog backlog = new Backlog();
        backlog.fill(entries);
        List<Long> all = new ArrayList<>();
        while (!backlog.isEmpty()) {
            List<Long> batch = backlog.nextBatch();
            assertThat(batch).hasSizeBetween(1, Backlog.BATCH_ROWS);
            assertThat(batch.subList(0, batch.size() - 1).stream()
                            .mapToLong(id -> entries.get(id.intValue()).bytes())
                            .sum())
                    .isLessThan(Backlog.BATCH_BYTES);
            all.addAll(batch);
        }
        assertThat(all).isEqualTo(entries.stream().map(Entry::id).toList());
    }

    @Test
    void looksGrowWhileTheyAreFullAndShrinkAfterAFailure() {
        Backlog backlog = new Backlog();
        for (int expected : List.of(8_000, 32_000, 128_000, 128_000)) {
            assertThat(backlog.lookRows()).isEqualTo(expected);
            backlog.fill(Collections.nCopies(expected, new Entry(1, 1)));
        }
        backlog.clear();
        assertThat(backlog.lookRows()).isEqualTo(8_000);
    }
}
