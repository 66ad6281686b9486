package dev.waybill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.EncodedMessage;
import dev.waybill.Header;
import dev.waybill.Topic;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordsTest {
    private static final Topic<byte[]> TOPIC = Topic.bytes("orders");

    @Test
    void anyMessageComesBackExactly() {
        Random random = new Random(11);
        for (int round = 0; round < 2_000; round++) {
            List<Header> headers = Stream.generate(() -> new Header("h" + random.nextInt(4), bytes(random)))
                    .limit(random.nextInt(4))
                    .toList();
            EncodedMessage message = new EncodedMessage(TOPIC, "id-" + round, bytes(random), bytes(random), headers);
            byte[] record = Records.write(message, Row.of("time", Instant.EPOCH));

            String line = new String(record, UTF_8);
            assertThat(line).hasLineCount(1);
            assertThat(Json.scan(record, List.of(Records.MARK))).containsExactly("message/1");
            assertThat(Records.read(record, keyed -> TOPIC)).as(line).isEqualTo(message);
        }
    }

    private static byte[] bytes(Random random) {
        byte[] noise = new byte[random.nextInt(6)];
        random.nextBytes(noise);
        String json =
                InputTest.value(random, 2).replace("~", List.of("", " ", "\n").get(random.nextInt(3)));
        return switch (random.nextInt(6)) {
            case 0 -> null;
            case 1 -> noise;
            case 2 -> (json + " ").getBytes(UTF_8);
            case 3 ->
                "\uFEFF{\"a\":\"\uD83D\uDE00\"}".substring(random.nextInt(3)).getBytes(UTF_8);
            default -> json.getBytes(UTF_8);
        };
    }

    @Test
    void theFormatIsPinned() {
        EncodedMessage message = new EncodedMessage(
                TOPIC,
                "o-1",
                "c-7".getBytes(UTF_8),
                "{\"n\": 1.10}".getBytes(UTF_8),
                List.of(Header.of("tenant", "acme")));
        assertThat(new String(Records.write(message, Row.of("time", Instant.EPOCH)), UTF_8))
                .isEqualTo(
                        "{\"@waybill\":\"message/1\",\"id\":\"o-1\",\"key\":\"c-7\",\"time\":\"1970-01-01T00:00:00Z\","
                                + "\"headers\":{\"tenant\":\"acme\"},\"payload\":{\"n\": 1.10}}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'@waybill':'message/2','id':'a','text':''}",
                "{'@waybill':'message/1','text':''}",
                "{'@waybill':'message/1','id':'a'}",
                "{'@waybill':'message/1','id':'a','text':'','payload':1}",
                "{'@waybill':'message/1','id':'a','base64':'!'}",
                "{'@waybill':'message/1','id':'a','tombstone':false}",
                "{'@waybill':'message/1','id':'a','text':'','exactHeaders':[['a']]}"
            })
    void aDamagedRecordIsRefused(String record) {
        assertThatThrownBy(() -> Records.read(record.replace('\'', '"').getBytes(UTF_8), keyed -> TOPIC))
                .hasMessageContaining("--format payloads");
    }
}
