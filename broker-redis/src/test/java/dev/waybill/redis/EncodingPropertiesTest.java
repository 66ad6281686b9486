package dev.waybill.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Header;
import dev.waybill.StartAt;
import dev.waybill.redis.EntryFormat.Content;
import dev.waybill.spi.Frame;
import io.lettuce.core.cluster.SlotHash;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Frames, ids and key names, on seeded random input. */
class EncodingPropertiesTest {
    private static final List<String> NAMES =
            List.of("ce_partitionkey", "body", "waybill-headers", "a&b=%", "語\n", "h", "H", "hh");

    private final Random random = new Random(7);

    private byte[] bytesOrNull() {
        byte[] bytes = new byte[random.nextInt(6)];
        random.nextBytes(bytes);
        if (random.nextBoolean()) {
            Arrays.fill(bytes, (byte) 'h');
        }
        return random.nextInt(4) == 0 ? null : bytes;
    }

    @Test
    void anyFrameSurvivesAnEntryAndAChannel() {
        for (int i = 0; i < 2_000; i++) {
            List<Header> headers = Stream.generate(
                            () -> new Header(NAMES.get(random.nextInt(NAMES.size())), bytesOrNull()))
                    .limit(random.nextInt(4))
                    .toList();
            Content frame = new Content(bytesOrNull(), bytesOrNull(), headers);

            for (Frame read : List.of(
                    EntryFormat.fromFields(EntryFormat.toFields(frame)),
                    EntryFormat.fromMessage(EntryFormat.toMessage(frame)))) {
                assertThat(read.key()).isEqualTo(frame.key());
                assertThat(read.body()).isEqualTo(frame.body());
                assertThat(read.headers()).isEqualTo(headers);
                NAMES.forEach(name -> assertThat(read.header(name)).isEqualTo(frame.header(name)));
            }
        }
    }

    @Test
    void offsetsKeepTheOrderOfIds() {
        List<Long> offsets = new ArrayList<>();
        for (long millis = 0; millis < 1L << 43; millis += 1 + random.nextLong(1L << 33)) {
            for (long sequence : List.of(0L, 1 + random.nextLong(1_000_000), (1L << 20) - 1)) {
                offsets.add(EntryIds.position(0, millis + "-" + sequence).offset());
            }
        }

        assertThat(offsets).isSorted().doesNotHaveDuplicates().allMatch(offset -> offset >= 0);
        assertThat(EntryIds.position(0, (1L << 43) + "-0")).isNull();
        assertThat(EntryIds.position(0, "1-" + (1L << 20))).isNull();
    }

    @Test
    void anyInstantGivesAStart() {
        assertThat(Stream.of(Instant.MIN, Instant.EPOCH, Instant.ofEpochMilli(5), Instant.MAX)
                        .map(StartAt::instant)
                        .map(EntryIds::start))
                .containsExactly("0-0", "0-0", "4-18446744073709551615", EntryIds.start(StartAt.latest()));
    }

    @Test
    void topicsKeysShareItsSlotAndNoOtherTopicHasThem() {
        List<String> all = new ArrayList<>();
        for (String topic : List.of("a", "a.0", "a:0", "{a}", "{a}:0", "x{a}y{b}", "a{b")) {
            Keys keys = new Keys(topic);
            List<String> own = new ArrayList<>(keys.partitions(2));
            own.addAll(List.of(keys.plainStream(), keys.layout(), keys.readers(), keys.members("g"), keys.owners("g")));

            assertThat(own).extracting(key -> SlotHash.getSlot(key)).containsOnly(SlotHash.getSlot(topic));
            all.addAll(own);
        }
        assertThat(all).doesNotHaveDuplicates();
    }
}
