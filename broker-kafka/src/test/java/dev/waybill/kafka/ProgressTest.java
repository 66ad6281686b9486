package dev.waybill.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.zip.CRC32;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProgressTest {
    private static final String PINNED = "wb1:eVSx8AAAAAAAAAAZAjQQ";

    @Test
    void theStoredFormatIsPinned() {
        assertThat(new Progress(new long[] {100, 103, 120}, 125).toCommit())
                .isEqualTo(new OffsetAndMetadata(100, PINNED));

        Progress read = Progress.of(new OffsetAndMetadata(100, PINNED));
        assertThat(read.unfinished()).containsExactly(100L, 103L, 120L);
        assertThat(read.end()).isEqualTo(125);
    }

    @Test
    void aFinishedPrefixIsAnOrdinaryCommit() {
        assertThat(Progress.at(7).toCommit()).isEqualTo(new OffsetAndMetadata(7, ""));
    }

    @Test
    void theMostThatFitsIsStoredWithinTheLimitAndReadBack() {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            long span = 2 + random.nextLong(1L << random.nextInt(1, 62));
            int count = mostThatFit(span);
            long first = random.nextLong(1L << 60);
            // Scattered, or bunched at the end, where the gaps add up to the most.
            LongStream others =
                    round % 2 == 0 ? random.longs(count - 1, 1, span) : LongStream.range(span - count + 1, span);
            long[] unfinished = LongStream.concat(LongStream.of(0), others)
                    .distinct()
                    .sorted()
                    .map(offset -> first + offset)
                    .toArray();

            OffsetAndMetadata commit = new Progress(unfinished, first + span).toCommit();

            assertThat(commit.metadata().length()).isLessThanOrEqualTo(4096);
            assertThat(Progress.of(commit).unfinished().toArray()).isEqualTo(unfinished);
            assertThat(Progress.of(commit).end()).isEqualTo(first + span);
        }
    }

    @Test
    void theDefaultWindowAndAPollFitWithRoomToSpare() {
        assertThat(Progress.fits(4500, 50_000)).isTrue();
        assertThat(mostThatFit(1_000_000)).isGreaterThan(2000);
        assertThat(mostThatFit(1_000_000_000)).isGreaterThan(1000);
        assertThat(mostThatFit(Long.MAX_VALUE)).isGreaterThan(400);
        assertThat(Progress.fits(24_448, 24_448)).isTrue();
        assertThat(Progress.fits(24_449, 24_449)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "AgAAAYz", "wb1:", "wb1:!", "wb1:AAAA", "wb2:AAAAAAAAAAAAAAAAAAAAAAAA", "{\"a\":1}"})
    void foreignMetadataIsIgnored(String metadata) {
        assertIgnored(new OffsetAndMetadata(100, metadata));
    }

    @Test
    void metadataThatWasMovedOrDamagedIsIgnored() {
        assertIgnored(new OffsetAndMetadata(101, PINNED));
        for (int i = 0; i < PINNED.length() - 1; i++) {
            assertIgnored(new OffsetAndMetadata(100, PINNED.substring(0, i)));
            assertIgnored(new OffsetAndMetadata(100, PINNED.substring(0, i) + 'z' + PINNED.substring(i + 1)));
        }
    }

    @Test
    void nonsenseUnderARightChecksumNeverMovesTheCommit() {
        Random random = new Random(2);
        for (int round = 0; round < 20_000; round++) {
            byte[] gaps = new byte[random.nextInt(6)];
            random.nextBytes(gaps);
            ByteBuffer summed = ByteBuffer.allocate(17 + gaps.length)
                    .putLong(100)
                    .putLong(random.nextLong() >> random.nextInt(64))
                    .put((byte) random.nextInt(-2, round % 2 == 0 ? 4 : 70))
                    .put(gaps);
            CRC32 crc = new CRC32();
            crc.update(summed.array());
            byte[] stored =
                    Arrays.copyOfRange(summed.putInt(4, (int) crc.getValue()).array(), 4, summed.capacity());

            Progress read = Progress.of(
                    new OffsetAndMetadata(100, "wb1:" + Base64.getUrlEncoder().encodeToString(stored)));

            assertThat(read.offset()).isEqualTo(100);
            assertThat(read.unfinished()).isSorted().doesNotHaveDuplicates().allMatch(offset -> offset < read.end());
        }
    }

    private static void assertIgnored(OffsetAndMetadata commit) {
        assertThat(Progress.of(commit).end()).as(commit.metadata()).isEqualTo(commit.offset());
    }

    private static int mostThatFit(long span) {
        int count = 1;
        for (int step = 1 << 15; step > 0; step /= 2) {
            if (count + step <= span && Progress.fits(count + step, span)) {
                count += step;
            }
        }
        return count;
    }
}
