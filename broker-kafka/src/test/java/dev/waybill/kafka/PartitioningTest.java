package dev.waybill.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitioningTest {
    private final AtomicLong clock = new AtomicLong();
    private final Runs runs = new Runs(clock::get);
    private int rotation;

    /** The figures are what librdkafka 2.0.2 returns for 2,147,483,647 partitions. */
    @ParameterizedTest
    @CsvSource({
        "kafka, 1539077399, 221496545",
        "giberish123456789, 2067435071, 2007335573",
        "1234, 467919012, 37477635",
        "order-17, 1525286420, 735034194",
        "ключ, 212833818, 1782257183",
        "a, 1756872260, 468965076"
    })
    void keysGoWhereLibrdkafkaPutsThem(String key, int consistent, int fnv1a) {
        byte[] bytes = key.getBytes(UTF_8);

        assertThat(Partitioner.CONSISTENT_RANDOM.partition(bytes, Integer.MAX_VALUE))
                .isEqualTo(consistent);
        assertThat(Partitioner.FNV1A.partition(bytes, Integer.MAX_VALUE)).isEqualTo(fnv1a);
    }

    @Test
    void burstsAndSlowPublishersRotateWithEachMessage() {
        assertThat(changes(send(3000, 0))).isEqualTo(3000);
        clock.addAndGet(Duration.ofSeconds(1).toNanos());
        assertThat(changes(send(100_000, 100_000))).isEqualTo(100_000);
    }

    @Test
    void aFastStreamFillsBatchesAndIsStillSpreadEvenly() {
        int[] partitions = send(200_000, 2000);

        assertThat(changes(Arrays.copyOfRange(partitions, 100_000, 200_000))).isLessThan(120);
        for (int partition = 0; partition < 8; partition++) {
            int wanted = partition;
            assertThat(IntStream.of(partitions).filter(each -> each == wanted).count())
                    .isBetween(24_000L, 26_000L);
        }
        send(1000, 1_000_000); // It slows down during a run.
        assertThat(changes(send(100, 1_000_000))).isEqualTo(100);
    }

    private int[] send(int count, long nanosApart) {
        return IntStream.range(0, count)
                .map(i -> {
                    clock.addAndGet(nanosApart);
                    return runs.partition(300, () -> rotation++ % 8);
                })
                .toArray();
    }

    private static long changes(int[] partitions) {
        return IntStream.range(0, partitions.length)
                .filter(i -> i == 0 || partitions[i] != partitions[i - 1])
                .count();
    }
}
