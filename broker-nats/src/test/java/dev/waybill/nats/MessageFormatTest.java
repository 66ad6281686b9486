package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Header;
import dev.waybill.spi.Frame;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MessageFormatTest {
    private static final List<String> NAMES = List.of(
            "ce_id", "a", "A", "Nats-Msg-Id", "waybill-spilled", "two words", "x:y", "content-type", "Content-Type");

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Sample(byte[] key, byte[] body, List<Header> headers) implements Frame {}

    @Test
    void anyFrameComesBackAndFitsItsStatedSize() {
        Random random = new Random(1);
        int spilled = 0;
        for (int run = 0; run < 2_000; run++) {
            List<Header> headers = Stream.generate(
                            () -> new Header(NAMES.get(random.nextInt(NAMES.size())), bytes(random, 40)))
                    .limit(random.nextInt(6))
                    .toList();
            Frame frame = new Sample(bytes(random, 20), bytes(random, 50), headers);
            int limit = frame.size() + MessageFormat.OVERHEAD;

            MessageFormat.Native written = MessageFormat.write(frame, limit);
            byte[] block = written.headers().getSerialized();
            Frame read = MessageFormat.read(block, block.length, written.body());

            spilled += new String(block, UTF_8).contains("\nwaybill-spilled:") ? 1 : 0;
            assertThat(block.length + written.body().length).isLessThanOrEqualTo(limit);
            assertThat(block).asString().doesNotContain("\nNats-");
            assertThat(read.key()).isEqualTo(frame.key());
            assertThat(read.body()).isEqualTo(frame.body());
            assertThat(read.headers()).containsExactlyInAnyOrderElementsOf(headers);
            assertThat(read.header("content-type")).isEqualTo(Header.last(read.headers(), "content-type"));
        }
        assertThat(spilled).isBetween(10, 1_900);
    }

    @Test
    void keyIsFoundInEverySpelling() {
        for (String line :
                List.of("ce-partitionkey:k", "CE-PartitionKey:  k ", "ce-partitionkey:%6B", "ce_partitionkey:k")) {
            byte[] block = ("NATS/1.0\r\n" + line + "\r\n\r\n").getBytes(UTF_8);

            Frame read = MessageFormat.read(block, block.length, new byte[0]);

            assertThat(read.key()).as(line).containsExactly('k');
            assertThat(read.headers()).as(line).isEmpty();
        }
    }

    @Test
    void spilledFormat() {
        Frame frame = new Sample(new byte[] {'k'}, null, List.of(Header.of("a", "bc")));

        MessageFormat.Native written = MessageFormat.write(frame, 0);

        assertThat(written.headers().getSerialized()).asString().isEqualTo("NATS/1.0\r\nwaybill-spilled:1\r\n\r\n");
        assertThat(written.body())
                .containsExactly(0, 0, 0, 1, 'k', 0, 0, 0, 1, 'a', 0, 0, 0, 2, 'b', 'c', -1, -1, -1, -1);
    }

    @Test
    void malformedHeadersLeaveTheBodyAsItIs() {
        Random random = new Random(2);
        List<String> pieces =
                List.of("NATS/1.0", "\r\n", "\n", ":", " ", "waybill-spilled:", "1", "-1", "é", "ce-", "%");
        for (int run = 0; run < 5_000; run++) {
            byte[] block = random.ints(random.nextInt(8), 0, pieces.size())
                    .mapToObj(pieces::get)
                    .collect(Collectors.joining())
                    .getBytes(UTF_8);
            byte[] body = new byte[1 + random.nextInt(20)];
            random.nextBytes(body);

            assertThat(MessageFormat.read(block, block.length, body).body()).isEqualTo(body);
        }
    }

    private static byte[] bytes(Random random, int longest) {
        byte[] bytes = new byte[random.nextInt(longest)];
        random.nextBytes(bytes);
        return switch (random.nextInt(4)) {
            case 0 -> null;
            case 1 -> bytes;
            default -> Base64.getEncoder().encode(bytes);
        };
    }
}
