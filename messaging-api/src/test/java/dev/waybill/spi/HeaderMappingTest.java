package dev.waybill.spi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Header;
import dev.waybill.spi.HeaderDialect.Values;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class HeaderMappingTest {
    private static final List<String> NAMES = List.of(
            "ce_id",
            "ce_Odd",
            "ce-id",
            "CE-x",
            "content-type",
            "tenant",
            "a b",
            "a:b",
            "é",
            "CC",
            "waybill-packed",
            "waybill-tombstone",
            "x=y&z",
            "%41",
            "n".repeat(300));
    private static final List<String> TEXTS =
            List.of("", " ", "plain", "two words", " edge ", "50%25", "a\r\nb", "\"q\"", "€😀", "a=b&c", "\0");

    @SuppressWarnings("ArrayRecordComponent") // Compared field by field.
    private record Plain(byte[] key, byte[] body, List<Header> headers) implements Frame {}

    private static byte[] value(Random random) {
        if (random.nextInt(10) == 0) {
            return null;
        }
        byte[] noise = new byte[random.nextInt(6)];
        random.nextBytes(noise);
        return random.nextInt(4) == 0
                ? noise
                : TEXTS.get(random.nextInt(TEXTS.size())).getBytes(UTF_8);
    }

    private static List<Header> headers(Random random) {
        int count = random.nextInt(50) == 0 ? 100 : random.nextInt(6);
        return Stream.generate(() -> new Header(NAMES.get(random.nextInt(NAMES.size())), value(random)))
                .limit(count)
                .toList();
    }

    @Test
    void packingKeepsAnyHeadersInOneLineOfAscii() {
        Random random = new Random(1);
        for (int round = 0; round < 5_000; round++) {
            List<Header> headers = headers(random);
            byte[] packed = PackedHeaders.pack(headers);

            assertThat(new String(packed, ISO_8859_1)).matches("[!-~]*");
            assertThat(PackedHeaders.unpack(packed)).isEqualTo(headers);
        }
    }

    @Test
    void anyBytesUnpackIntoHeadersThatPackAgain() {
        Random random = new Random(2);
        for (int round = 0; round < 5_000; round++) {
            byte[] junk = random.ints(random.nextInt(12), 0, 8)
                    .mapToObj(i -> "a%&=4Fé ".substring(i, i + 1))
                    .collect(Collectors.joining("", "", "z"))
                    .getBytes(UTF_8);
            List<Header> headers = PackedHeaders.unpack(junk);

            assertThat(PackedHeaders.unpack(PackedHeaders.pack(headers))).isEqualTo(headers);
        }
    }

    @Test
    void thePackedFormIsPinned() {
        List<Header> headers = List.of(
                Header.of("ce_id", "1"), Header.of("note", "a b&€"), new Header("flag", null), Header.of("empty", ""));

        assertThat(new String(PackedHeaders.pack(headers), UTF_8))
                .isEqualTo("ce_id=1&note=a%20b%26%E2%82%AC&flag&empty=");
    }

    @ParameterizedTest
    @EnumSource
    void aDialectCarriesAnyFrameInAMapOfText(Values values) {
        HeaderDialect dialect = new HeaderDialect("ce-", values, "CC"::equals);
        Random random = new Random(3);
        for (int round = 0; round < 5_000; round++) {
            Plain frame = new Plain(value(random), value(random), headers(random));
            Map<String, String> map = new TreeMap<>();
            byte[] body = dialect.write(
                    frame, (name, text) -> assertThat(map.put(name, text)).isNull());
            Frame read = dialect.read(
                    body,
                    map.entrySet().stream()
                            .map(entry -> Header.of(entry.getKey(), entry.getValue()))
                            .toList());

            assertThat(map.keySet())
                    .allMatch(name -> name.matches("[!-9;-~]{1,200}"))
                    .doesNotContain("CC");
            assertThat(map.values()).allMatch(text -> values == Values.UNICODE || text.matches("[!-~]([ -~]*[!-~])?"));
            assertThat(read.key()).isEqualTo(frame.key());
            assertThat(read.body()).isEqualTo(frame.body());
            assertThat(byName(read.headers())).isEqualTo(byName(frame.headers()));
        }
    }

    @Test
    void theAsciiDialectIsPinned() {
        Map<String, String> map = new HashMap<>();
        List<Header> headers =
                List.of(Header.of("ce_subject", "a b€"), Header.of("url", "a%20b c"), Header.of("city", "Köln"));
        new HeaderDialect("ce-", Values.ASCII, name -> false)
                .write(new Plain("c-7".getBytes(UTF_8), null, headers), map::put);

        assertThat(map)
                .isEqualTo(Map.of(
                        "ce-partitionkey",
                        "c-7",
                        "ce-subject",
                        "a%20b%E2%82%AC",
                        "url",
                        "a%20b c",
                        "waybill-packed",
                        "city=K%C3%B6ln",
                        "waybill-tombstone",
                        "true"));
    }

    private static Map<String, List<Header>> byName(List<Header> headers) {
        return headers.stream().collect(Collectors.groupingBy(Header::name));
    }
}
