package dev.waybill.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.waybill.Codec;
import dev.waybill.CodecException;
import dev.waybill.EncodedMessage;
import dev.waybill.Topic;
import dev.waybill.TypeToken;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class JsonPropertiesTest {
    private static final int ROUNDS = 2000;
    private static final JsonMapper MAPPER = new JsonMapper();
    private static final List<String> ZONES =
            ZoneId.getAvailableZoneIds().stream().sorted().toList();

    private final Random random = new Random(20270102);
    private final JsonCodec json = JsonCodec.create();
    private final Codec<Sample> samples = json.codecFor(TypeToken.of(Sample.class));

    record Sample(
            String text,
            byte tiny,
            long whole,
            float single,
            double real,
            BigDecimal exact,
            ZonedDateTime zoned,
            OffsetDateTime offset,
            Map<String, List<Instant>> nested) {}

    @Test
    void everyValueSurvivesARoundTrip() throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            Sample sample = sample();
            assertThat(samples.decode(samples.encode(sample))).isEqualTo(sample);
        }
    }

    @Test
    void anIntegerIsReadExactlyOrRefused() throws Exception {
        Map<Class<? extends Number>, Integer> widths =
                Map.of(Byte.class, 8, Short.class, 16, Integer.class, 32, Long.class, 64);
        for (int round = 0; round < ROUNDS; round++) {
            BigInteger magnitude = new BigInteger(random.nextInt(70), random);
            BigInteger number = random.nextBoolean() ? magnitude : magnitude.negate();
            byte[] body = number.toString().getBytes(UTF_8);
            for (var width : widths.entrySet()) {
                Codec<? extends Number> codec = json.codecFor(TypeToken.of(width.getKey()));
                if (number.bitLength() < width.getValue()) {
                    assertThat(codec.decode(body)).hasToString(number.toString());
                } else {
                    assertThat(catchThrowable(() -> codec.decode(body))).isInstanceOf(CodecException.class);
                }
            }
        }
    }

    @Test
    void damageIsReadOrRefusedAsACodecException() throws Exception {
        List<Throwable> failures = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            byte[] body = damage(samples.encode(sample()));
            byte[] event = damage(event(value(3)));
            failures.add(catchThrowable(() -> samples.decode(body)));
            failures.add(catchThrowable(() -> toBinary(event)));
        }
        failures.removeIf(failure -> failure == null);
        assertThat(failures).hasSizeGreaterThan(ROUNDS).hasOnlyElementsOfType(CodecException.class);
    }

    @Test
    void anEventsDataIsKeptByteForByte() throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            String data = value(3);
            assertThat(toBinary(event(data)).body()).asString(UTF_8).isEqualTo(data);
        }
    }

    private Sample sample() {
        Instant time = Instant.ofEpochSecond(random.nextInt() * 4L, random.nextInt(1_000_000_000));
        ZonedDateTime zoned = time.atZone(ZoneId.of(ZONES.get(random.nextInt(ZONES.size()))));
        return new Sample(
                text(),
                (byte) random.nextInt(),
                random.nextLong(),
                Float.intBitsToFloat(random.nextInt()),
                Double.longBitsToDouble(random.nextLong()),
                new BigDecimal(new BigInteger(200, random), random.nextInt(-50, 100)),
                zoned,
                zoned.toOffsetDateTime(),
                Map.of(text(), List.of(time)));
    }

    private String text() {
        return random.ints(random.nextInt(12), 0, random.nextBoolean() ? 128 : Character.MAX_CODE_POINT)
                .filter(c -> Character.getType(c) != Character.SURROGATE)
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
    }

    private String string() {
        return MAPPER.writeValueAsString(text());
    }

    private String value(int depth) {
        return switch (random.nextInt(depth == 0 ? 4 : 6)) {
            case 0 -> string();
            case 1 -> new BigInteger(90, random) + ".10E-" + random.nextInt(999);
            case 2 -> Integer.toString(random.nextInt());
            case 3 -> Boolean.toString(random.nextBoolean());
            case 4 ->
                Stream.generate(() -> space() + value(depth - 1))
                        .limit(random.nextInt(4))
                        .collect(Collectors.joining(",", "[", "]"));
            default -> "{\"data\":" + space() + value(depth - 1) + space() + "}";
        };
    }

    private byte[] event(String data) {
        List<String> members = new ArrayList<>(List.of(
                "\"specversion\":\"1.0\"",
                "\"id\":\"1\"",
                "\"source\":\"/s\"",
                "\"type\":\"t\"",
                "\"note\":" + string(),
                "\"data\"" + space() + ":" + space() + data + space()));
        Collections.shuffle(members, random);
        String start = random.nextBoolean() ? "\ufeff{" : "{";
        return (start + String.join("," + space(), members) + "}" + space()).getBytes(UTF_8);
    }

    private String space() {
        return List.of("", " ", "\r\n\t").get(random.nextInt(3));
    }

    private byte[] damage(byte[] body) {
        for (int hits = random.nextInt(1, 4); hits > 0; hits--) {
            body[random.nextInt(body.length)] = (byte) (random.nextInt(4) == 0 ? 0 : random.nextInt());
        }
        return body;
    }

    private static EncodedMessage toBinary(byte[] event) {
        return StructuredCloudEvents.toBinary(new EncodedMessage(Topic.bytes("t"), "0", null, event, List.of()));
    }
}
