package dev.waybill.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InputTest {
    private static final List<String> ATOMS = List.of(
            "1.10",
            "-0",
            "12345678901234567890123",
            "1e400",
            "true",
            "null",
            "\"\"",
            "\"a b\"",
            "\"\\\\\"",
            "\"\\\" }\"",
            "\"\\u00e9 \u00e9\"");

    @Test
    void anyLayoutOfValuesGivesThemAsWritten() throws IOException {
        Random random = new Random(7);
        for (int round = 0; round < 500; round++) {
            List<String> expected = new ArrayList<>();
            String ending = List.of("\n", "\r\n", "\r").get(random.nextInt(3));
            StringBuilder text = new StringBuilder(random.nextBoolean() ? "\uFEFF" : "");
            for (int i = random.nextInt(5); i > 0; i--) {
                String value = value(random, 3);
                expected.add(value.replace("~", ""));
                text.append(" ".repeat(random.nextInt(2)))
                        .append(value.replace("~", random.nextBoolean() ? ending + "  " : ""))
                        .append(ending.repeat(random.nextInt(i == 1 ? 0 : 1, 3)));
            }
            assertThat(read(trickling(text.toString().getBytes(UTF_8), random)))
                    .as("%s", text)
                    .isEqualTo(expected);
        }
    }

    /** A value with a ~ wherever a printer may break the line. */
    static String value(Random random, int depth) {
        int kind = depth == 0 ? 0 : random.nextInt(3);
        Stream<String> members = IntStream.range(0, random.nextInt(4))
                .mapToObj(i -> (kind == 1 ? "\"f" + i + "\":" : "") + value(random, depth - 1));
        return switch (kind) {
            case 0 -> ATOMS.get(random.nextInt(ATOMS.size()));
            case 1 -> members.collect(Collectors.joining(",~", "{~", "~}"));
            default -> members.collect(Collectors.joining(",~", "[~", "~]"));
        };
    }

    private static InputStream trickling(byte[] bytes, Random random) {
        return new ByteArrayInputStream(bytes) {
            @Override
            public synchronized int read(byte[] into, int offset, int length) {
                return super.read(into, offset, Math.min(length, random.nextInt(1, 9)));
            }
        };
    }

    @Test
    void aLineKeepsItsSpacesHoweverLongItIs() throws IOException {
        String line = "{ \"a\" : \"" + "x".repeat(300_000) + "\" }";
        assertThat(read(stream("1\n" + line + "\n2"))).containsExactly("1", line, "2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    1~~{"a":1~{"a":2}   | 3 | on line 4
                    1~{"a":1}{"a":2}    | 2 | more than one value
                    {~"a":1~} true      | 1 | more than one value
                    123 abc             | 1 | abc
                    1~{"a":             | 2 | end-of-input
                    {"a":NaN}           | 1 | NaN
                    id,name             | 1 | --format text
                    """)
    void aBadValueIsReportedWhereItBegins(String text, int line, String problem) {
        Input input = new Input(stream(text.replace("~", "\r\n")), Input.Format.JSON, false, List.of());
        assertThatThrownBy(() -> drain(input))
                .hasMessageContaining(problem)
                .message()
                .doesNotContain("Source", "Feature");
        assertThat(input.line()).isEqualTo(line);
    }

    @Test
    void otherEncodingsAreNamed() {
        assertThatThrownBy(() -> read(new ByteArrayInputStream("{}".getBytes(UTF_16))))
                .hasMessageContaining("UTF-16");
        assertThatThrownBy(() -> read(new ByteArrayInputStream("\"caf\u00e9 x\"".getBytes(ISO_8859_1))))
                .hasMessageContaining("Save it as UTF-8");
    }

    @Test
    void anEndlessLineIsRefused() {
        InputStream endless = new ByteArrayInputStream(new byte[0]) {
            @Override
            public synchronized int read(byte[] into, int offset, int length) {
                Arrays.fill(into, offset, offset + length, (byte) '1');
                return length;
            }
        };
        assertThatThrownBy(() -> read(endless)).hasMessageContaining("24 MiB");
    }

    @ParameterizedTest
    @CsvSource({"id,1.50", "order.id,o-1", "/a.b,dotted", "/list/1/id,second", "order,", "nothing,", "none,"})
    void aFieldIsFoundAtItsPathAlone(String path, String expected) {
        byte[] json = """
                {"order":{"id":"o-1"},"id":1.50,"a.b":"dotted","list":[{"id":"first"},{"id":"second"}],"none":null}""".getBytes(UTF_8);
        assertThat(Json.scan(json, List.of(Json.Field.parse(path)))).containsExactly(expected);
    }

    private static InputStream stream(String text) {
        return new ByteArrayInputStream(text.getBytes(UTF_8));
    }

    private static List<String> read(InputStream stream) throws IOException {
        return drain(new Input(stream, Input.Format.JSON, false, List.of()));
    }

    private static List<String> drain(Input input) throws IOException {
        List<String> bodies = new ArrayList<>();
        for (Input.Item item = input.next(); item != null; item = input.next()) {
            bodies.add(new String(item.body(), UTF_8));
        }
        return bodies;
    }
}
