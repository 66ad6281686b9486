package dev.waybill.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.spi.Delivery;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShardTest {
    private static final TopicPartition PARTITION = new TopicPartition("topic", 0);

    /** A log with gaps is read by one owner after another, while compaction thins it. */
    @ParameterizedTest
    @ValueSource(longs = {1, 3, 1000, 1L << 40})
    void eachOwnerGetsExactlyWhatIsUnfinished(long widestGap) {
        Random random = new Random(widestGap);
        NavigableSet<Long> log = new TreeSet<>();
        for (long offset = 5; log.size() < 20_000; offset += 1 + random.nextLong(widestGap)) {
            log.add(offset);
        }
        long end = log.last() + 2;
        NavigableSet<Long> unfinished = new TreeSet<>(log);
        OffsetAndMetadata commit = new OffsetAndMetadata(0);

        while (commit.offset() < end) {
            Shard shard = new Shard(PARTITION, Progress.of(commit));
            Iterator<Long> expected = List.copyOf(unfinished).iterator();
            List<Delivery> running = new ArrayList<>();
            for (int steps = random.nextInt(60); steps > 0; steps--) {
                if (!shard.isWaiting()) {
                    List<Long> fetched = log.tailSet(shard.position()).stream()
                            .limit(1 + random.nextInt(1000))
                            .toList();
                    shard.fetched(records(fetched), fetched.isEmpty() ? end : fetched.get(fetched.size() - 1) + 1);
                }
                for (Delivery delivery : release(shard)) {
                    assertThat(delivery.position().offset()).isEqualTo(expected.next());
                    running.add(delivery);
                }
                Collections.shuffle(running, random);
                List<Delivery> done = running.subList(0, Math.min(running.size(), random.nextInt(300)));
                RecordDelivery.finish(done);
                RecordDelivery.finish(done);
                done.forEach(delivery -> unfinished.remove(delivery.position().offset()));
                done.clear();

                commit = shard.tracker.progress().toCommit();
                assertThat(commit.metadata().length()).isLessThanOrEqualTo(Progress.MAX_METADATA);
                assertThat(unfinished.headSet(commit.offset())).isEmpty();
            }
            List<Long> compacted = unfinished.stream()
                    .filter(offset -> random.nextInt(100) == 0)
                    .toList();
            compacted.forEach(log::remove);
            compacted.forEach(unfinished::remove);
        }
        assertThat(unfinished).isEmpty();
    }

    @Test
    void oneStuckMessageDoesNotStopItsPartition() {
        Shard shard = new Shard(PARTITION, Progress.at(0));
        shard.fetched(records(List.of(0L)), 1);
        release(shard);

        for (long from = 1; from < 1L << 50; from = 2 * from + 400) {
            shard.fetched(records(LongStream.range(from, from + 400).boxed().toList()), from + 400);
            List<Delivery> released = release(shard);
            assertThat(released).hasSize(400);
            RecordDelivery.finish(released);
        }

        assertThat(shard.tracker.progress().unfinished()).containsExactly(0L);
    }

    @Test
    void whatACommitCouldNotDescribeWaitsForRoom() {
        Shard shard = new Shard(PARTITION, Progress.at(0));
        shard.fetched(records(LongStream.range(0, 30_000).boxed().toList()), 30_000);

        List<Delivery> released = release(shard);
        assertThat(released).hasSize(24_448);
        assertThat(shard.canRelease()).isFalse();

        RecordDelivery.finish(released);
        assertThat(release(shard)).hasSize(30_000 - 24_448);
    }

    private static List<Delivery> release(Shard shard) {
        List<Delivery> released = new ArrayList<>();
        shard.release(released);
        return released;
    }

    private static List<ConsumerRecord<byte[], byte[]>> records(List<Long> offsets) {
        return offsets.stream()
                .map(offset -> new ConsumerRecord<byte[], byte[]>("topic", 0, offset, null, null))
                .toList();
    }
}
