package dev.waybill.core.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;

class IdsAndPartitionsTest {
    @Test
    void idsAreDistinctVersionSevenUuidsThatCarryTheirTime() {
        long millis = Instant.parse("2027-01-02T03:04:05.678Z").toEpochMilli();
        List<String> ids = Stream.generate(() -> Ids.next(millis)).limit(20_000).toList();

        assertThat(Set.copyOf(ids)).hasSize(20_000);
        assertThat(ids).allSatisfy(id -> {
            assertThat(List.of(
                            UUID.fromString(id).version(), UUID.fromString(id).variant()))
                    .containsExactly(7, 2);
            assertThat(Ids.time(id)).contains(Instant.ofEpochMilli(millis));
        });
        assertThat(Ids.time(UUID.nameUUIDFromBytes(new byte[1]).toString())).isEmpty();
        assertThat(Ids.time("order-7")).isEmpty();
    }

    @Test
    void keysGoWhereKafkaWouldPutThem() {
        Random random = new Random(8);
        for (int round = 0; round < 20_000; round++) {
            byte[] key = new byte[random.nextInt(20)];
            random.nextBytes(key);
            int partitions = random.nextInt(1, 1_000);

            assertThat(Partitioner.partition(key, partitions))
                    .isEqualTo(Utils.toPositive(Utils.murmur2(key)) % partitions);
        }
    }
}
