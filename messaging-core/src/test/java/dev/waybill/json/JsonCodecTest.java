package dev.waybill.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.waybill.Codec;
import dev.waybill.CodecException;
import dev.waybill.TypeToken;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

class JsonCodecTest {
    private static final JsonCodec JSON = JsonCodec.create();

    record Line(String sku, long unitCents) {}

    record Order(String id, List<Line> lines) {}

    record Box<T>(T value) {}

    record Positive(int value) {
        Positive {
            if (value <= 0) {
                throw new IllegalArgumentException("must be positive");
            }
        }
    }

    enum Size {
        SMALL;

        @Override
        public String toString() {
            return "a small one";
        }
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
    @JsonSubTypes(@JsonSubTypes.Type(value = Circle.class, name = "circle"))
    interface Shape {}

    record Circle(double radius) implements Shape {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS)
    interface Plugin {}

    record Chosen() implements Plugin {}

    static class Animal {
        public String name = "Rex";
    }

    static class Dog extends Animal {
        public int tricks = 3;
    }

    static Stream<Arguments> misfits() {
        return Stream.of(
                        each(long.class, "1.5", "1.0", "1e2", "9223372036854775808", "\"1\"", "\"\"", "true", "[1]"),
                        each(Long.class, "1.5", "\"1\"", "\"\"", "\" \"", "\"null\""),
                        each(int.class, "2147483648", "-2147483649", "null"),
                        each(short.class, "32768", "-32769", "1.5"),
                        each(byte.class, "128", "255", "-129", "1.5", "\"1\"", "null"),
                        each(Byte.class, "128"),
                        each(double.class, "1e999", "-1e999", "9".repeat(400), "\"1\"", "\"\"", "true", "null", "NaN"),
                        each(Double.class, "1e999"),
                        each(float.class, "1e99", "9".repeat(50), "null"),
                        each(Float.class, "-1e99"),
                        each(boolean.class, "1", "\"true\"", "null"),
                        each(char.class, "65", "\"ab\"", "\"\""),
                        each(byte[].class, "[200]", "[1.5]", "[null]", "\"*\""),
                        each(short[].class, "[32768]", "[1.5]"),
                        each(int[].class, "[1.5]", "[null]", "[\"1\"]", "1"),
                        each(double[].class, "[1e999]", "[null]"),
                        each(float[].class, "[1e99]"),
                        each(String[].class, "[1]", "\"a\""),
                        each(BigInteger.class, "1.5", "1e999999999", "\"1\""),
                        each(BigDecimal.class, "\"1\"", "true"),
                        each(Number.class, "\"1\""),
                        each(OptionalInt.class, "1.5", "2147483648", "\"1\""),
                        each(OptionalLong.class, "1.5", "\"1\""),
                        each(OptionalDouble.class, "1e999", "\"1\""),
                        each(AtomicInteger.class, "1.5", "2147483648"),
                        each(AtomicLong.class, "1.5"),
                        each(String.class, "1", "1.5", "true", "{}", "[\"a\"]"),
                        each(StringBuilder.class, "1"),
                        each(URI.class, "1", "true"),
                        each(UUID.class, "1", "\"\"", "\"x\""),
                        each(Size.class, "0", "\"0\"", "\"\"", "\"LARGE\""),
                        each(Month.class, "1"),
                        each(Instant.class, "1700000000", "1700000000.5", "\"1700000000\"", "\"-1.5\"", "\"\""),
                        each(OffsetDateTime.class, "1700000000", "\"2024-01-01T00:00:00\""),
                        each(ZonedDateTime.class, "1700000000", "\"1700000000\""),
                        each(LocalDate.class, "19000", "[2024,1,1]", "\"2023-02-29\"", "\"2024-01-01T10:00:00Z\""),
                        each(LocalDateTime.class, "1", "\"2024-01-01T10:00:00Z\""),
                        each(Duration.class, "5", "5.5", "\"5\""),
                        each(Period.class, "5"),
                        each(Date.class, "1700000000", "\"1700000000\""),
                        each(Line.class, "{\"sku\":\"a\"}", "{\"unitCents\":null}", "\"\"", "[]", "1"),
                        each(Class.class, "\"java.lang.String\""),
                        each(Plugin.class, "{\"@class\":\"" + Chosen.class.getName() + "\"}"),
                        each(Shape.class, "{\"kind\":\"square\"}", "{\"radius\":1e999,\"kind\":\"circle\"}"),
                        each(new TypeToken<List<String>>() {}, "[1]", "[true]", "\"a\""),
                        each(new TypeToken<List<Byte>>() {}, "[200]"),
                        each(new TypeToken<Optional<Double>>() {}, "1e999"),
                        each(new TypeToken<Map<String, String>>() {}, "{\"a\":1}"),
                        each(new TypeToken<Map<Byte, String>>() {}, "{\"200\":\"a\"}"),
                        each(new TypeToken<Map<Float, String>>() {}, "{\"1e99\":\"a\"}"),
                        each(new TypeToken<Map<Class<?>, String>>() {}, "{\"java.lang.String\":\"a\"}"))
                .flatMap(rows -> rows);
    }

    @ParameterizedTest
    @MethodSource("misfits")
    void refusesWhatDoesNotFit(TypeToken<?> type, String json) {
        assertThatThrownBy(() -> read(type, json), "%s as %s", json, type).isInstanceOf(CodecException.class);
    }

    static Stream<Arguments> storedForms() {
        return Stream.of(
                arguments(new Line("a/b", 5), "{\"sku\":\"a/b\",\"unitCents\":5}"),
                arguments("\ud83d\ude00", "\"\ud83d\ude00\""),
                arguments("", "\"\""),
                arguments(Size.SMALL, "\"SMALL\""),
                arguments(Byte.MIN_VALUE, "-128"),
                arguments(Float.MAX_VALUE, "3.4028235E38"),
                arguments(Double.NaN, "\"NaN\""),
                arguments(Float.NEGATIVE_INFINITY, "\"-Infinity\""),
                arguments(new BigDecimal("0.10000000000000000000000010"), "0.10000000000000000000000010"),
                arguments(new Circle(2), "{\"kind\":\"circle\",\"radius\":2.0}"),
                arguments(new byte[] {-1, 0}, "\"/wA=\""),
                arguments(Instant.parse("2024-01-01T00:00:00.000000001Z"), "\"2024-01-01T00:00:00.000000001Z\""),
                arguments(OffsetDateTime.parse("2024-01-01T10:00+05:30"), "\"2024-01-01T10:00:00+05:30\""),
                arguments(
                        ZonedDateTime.parse("2024-10-27T02:30+01:00[Europe/Paris]"),
                        "\"2024-10-27T02:30:00+01:00[Europe/Paris]\""),
                arguments(ZonedDateTime.parse("2024-01-01T10:00Z[UTC]"), "\"2024-01-01T10:00:00Z[UTC]\""),
                arguments(OffsetTime.parse("10:00:01-03:00"), "\"10:00:01-03:00\""),
                arguments(LocalDate.of(2024, 2, 29), "\"2024-02-29\""),
                arguments(LocalTime.of(10, 0), "\"10:00:00\""),
                arguments(YearMonth.of(2024, 2), "\"2024-02\""),
                arguments(MonthDay.of(2, 29), "\"--02-29\""),
                arguments(Year.of(2024), "2024"),
                arguments(Month.MARCH, "\"MARCH\""),
                arguments(ZoneOffset.ofHours(-3), "\"-03:00\""),
                arguments(Duration.ofMillis(1500), "\"PT1.5S\""),
                arguments(Period.ofDays(2), "\"P2D\""));
    }

    @ParameterizedTest
    @MethodSource("storedForms")
    <T> void writesAndReadsTheStoredForm(T value, String json) throws Exception {
        @SuppressWarnings("unchecked")
        TypeToken<T> type = TypeToken.of((Class<T>) value.getClass());
        assertThat(new String(JSON.codecFor(type).encode(value), UTF_8)).isEqualTo(json);
        T read = read(type, json);
        assertThat(read).isEqualTo(value);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " \r\n", "null", "{} x", "{}{}", "{},", "{", "{\"id\":\"a\",}", "{'id':'a'}"})
    void refusesWhatIsNotOneValue(String json) {
        assertThatThrownBy(() -> read(TypeToken.of(Order.class), json)).isInstanceOf(CodecException.class);
    }

    @Test
    void ignoresUnknownFieldsAByteOrderMarkAndLineEnds() throws Exception {
        String json = "\ufeff{\r\n\"new\":{\"a\":[1e999]},\r\n\"sku\":\"a\",\"unitCents\":5}\r\n";
        assertThat(read(TypeToken.of(Line.class), json)).isEqualTo(new Line("a", 5));
    }

    @Test
    void readsGenericTypesAndMissingReferences() throws Exception {
        assertThat(read(new TypeToken<Box<List<Line>>>() {}, "{\"value\":[{\"unitCents\":5}]}"))
                .isEqualTo(new Box<>(List.of(new Line(null, 5))));
        assertThat(read(new TypeToken<Box<Optional<ZoneId>>>() {}, "{}").value())
                .isEmpty();
        assertThat(read(TypeToken.of(double.class), "2")).isEqualTo(2.0);
        assertThat(read(new TypeToken<Map<Byte, String>>() {}, "{\"-5\":\"a\"}"))
                .containsOnlyKeys((byte) -5);
    }

    @Test
    void untypedValuesKeepTheirPrecisionAndChooseNoClass() throws Exception {
        assertThat(read(TypeToken.of(Object.class), "{\"@class\":\"java.io.File\",\"n\":0.10000000000000000000010}"))
                .isEqualTo(Map.of("@class", "java.io.File", "n", new BigDecimal("0.10000000000000000000010")));
    }

    @Test
    void writesSubtypesInFull() throws Exception {
        assertThat(JSON.codecFor(TypeToken.of(Animal.class)).encode(new Dog()))
                .asString(UTF_8)
                .contains("\"tricks\":3");
        Codec<List<Shape>> shapes = JSON.codecFor(new TypeToken<List<Shape>>() {});
        assertThat(shapes.decode(shapes.encode(List.of(new Circle(1))))).containsExactly(new Circle(1));
    }

    @Test
    void keepsItsLimits() throws Exception {
        TypeToken<Object> any = TypeToken.of(Object.class);
        assertThat(read(any, "[".repeat(200) + "]".repeat(200))).isInstanceOf(List.class);
        assertThat(read(any, "9".repeat(1000))).isEqualTo(new BigInteger("9".repeat(1000)));
        assertThatThrownBy(() -> read(any, "[".repeat(1_000_000))).hasMessageContaining("maximum allowed (200");
        assertThatThrownBy(() -> read(any, "9".repeat(1001))).hasMessageContaining("maximum allowed (1000");
        assertThatThrownBy(() -> read(TypeToken.of(Order.class), "{\"unknown\":" + "[".repeat(201)))
                .hasMessageContaining("maximum allowed (200");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"4111111111\"", "4111111111.5", "41111111114111111111111", "x4111111111"})
    void namesTheFieldAndLeavesTheValueOut(String value) {
        assertThatThrownBy(() -> read(TypeToken.of(Order.class), "{\"lines\":[{\"unitCents\":" + value + "}]}"))
                .hasMessageContaining(value.startsWith("x") ? "column" : "\"lines[0].unitCents\"")
                .hasMessageNotContaining("4111")
                .hasNoCause();
    }

    @Test
    void namesAMissingPrimitive() {
        assertThatThrownBy(() -> read(TypeToken.of(Line.class), "{}")).hasMessageContaining("unitCents");
    }

    @Test
    void requiresARenamedPrimitiveButNotAnIgnoredOrInitializedOne() throws Exception {
        record Annotated(
                @JsonProperty("n") int renamed, @JsonIgnore int ignored) {}
        assertThat(read(TypeToken.of(Annotated.class), "{\"n\":1}")).isEqualTo(new Annotated(1, 0));
        assertThatThrownBy(() -> read(TypeToken.of(Annotated.class), "{}")).hasMessageContaining("\"n\"");
        assertThat(read(TypeToken.of(Dog.class), "{}").tricks).isEqualTo(3);
    }

    @Test
    void keepsWhatAConstructorThrew() {
        assertThatThrownBy(() -> read(TypeToken.of(Positive.class), "{\"value\":0}"))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining("must be positive")
                .hasCauseInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void usesTheApplicationsMapper() throws Exception {
        Codec<Line> snake = JsonCodec.of(JsonCodec.strictMapper()
                        .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                        .build())
                .codecFor(TypeToken.of(Line.class));
        assertThat(snake.contentType()).isEqualTo("application/json");
        assertThat(snake.encode(new Line("a", 5))).asString(UTF_8).contains("unit_cents");
        assertThatThrownBy(() -> snake.decode("{\"unit_cents\":1.5}".getBytes(UTF_8)))
                .isInstanceOf(CodecException.class);
        assertThat(JsonCodec.of(new JsonMapper())
                        .codecFor(TypeToken.of(long.class))
                        .decode("\"1\"".getBytes(UTF_8)))
                .isEqualTo(1);
    }

    private static <T> T read(TypeToken<T> type, String json) throws Exception {
        return JSON.codecFor(type).decode(json.getBytes(UTF_8));
    }

    private static Stream<Arguments> each(Class<?> type, String... bodies) {
        return each(TypeToken.of(type), bodies);
    }

    private static Stream<Arguments> each(TypeToken<?> type, String... bodies) {
        return Stream.of(bodies).map(body -> arguments(type, body));
    }
}
