package dev.waybill.core.config;

import static dev.waybill.spi.Text.quote;

import dev.waybill.ConfigurationException;
import dev.waybill.spi.Text;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Options by name, read as typed values. Names match in any letter case, with or without - and _. */
final class Options {
    static final String NATIVE = "native.";
    static final String BIND_TOPIC = "bind.topic.";
    static final String BIND_GROUP = "bind.group.";

    private static final List<String> FAMILIES = List.of(NATIVE, BIND_TOPIC, BIND_GROUP);
    private static final Pattern QUANTITY = Pattern.compile("([0-9]{1,12})\\s*([a-z]*)");
    private static final Map<String, ChronoUnit> TIME_UNITS = Map.of(
            "ms",
            ChronoUnit.MILLIS,
            "s",
            ChronoUnit.SECONDS,
            "m",
            ChronoUnit.MINUTES,
            "min",
            ChronoUnit.MINUTES,
            "h",
            ChronoUnit.HOURS,
            "d",
            ChronoUnit.DAYS);
    private static final Map<String, Long> SIZE_UNITS = Map.of(
            "",
            1L,
            "b",
            1L,
            "kb",
            1_000L,
            "mb",
            1_000_000L,
            "gb",
            1_000_000_000L,
            "kib",
            1L << 10,
            "mib",
            1L << 20,
            "gib",
            1L << 30);
    private static final Duration LONGEST = Duration.ofDays(365);
    private static final long LARGEST = 256L << 30;

    /** Each as it was typed, under its canonical name. */
    private final Map<String, Map.Entry<String, String>> values = new LinkedHashMap<>();

    Options(List<Map.Entry<String, String>> query, List<Map.Entry<String, String>> overrides) {
        for (Map.Entry<String, String> option : query) {
            Map.Entry<String, String> earlier = values.put(canonical(option.getKey()), option);
            if (earlier != null && !earlier.getValue().equals(option.getValue())) {
                throw new ConfigurationException(
                        "The broker URL gives the option " + quote(option.getKey()) + " twice. Remove one.");
            }
        }
        overrides.forEach(option -> values.put(canonical(option.getKey()), option));
    }

    private static String canonical(String typed) {
        String name = typed.strip();
        for (String family : FAMILIES) {
            if (name.regionMatches(true, 0, family, 0, family.length())) {
                return family + name.substring(family.length());
            }
        }
        return name.toLowerCase(Locale.ROOT).replace("-", "").replace("_", "");
    }

    void refuseAllBut(Set<String> known) {
        Set<String> allowed = known.stream().map(Options::canonical).collect(Collectors.toSet());
        values.forEach((name, typed) -> {
            if (!allowed.contains(name) && FAMILIES.stream().noneMatch(name::startsWith)) {
                throw new ConfigurationException(
                        "There is no option %s.%s A setting for the vendor's client starts with \"native.\"."
                                .formatted(quote(typed.getKey()), Text.suggestion(typed.getKey(), known)));
            }
        });
    }

    /** The options that start with a prefix, without it. */
    Map<String, String> family(String prefix) {
        Map<String, String> members = new LinkedHashMap<>();
        values.forEach((name, typed) -> {
            if (name.startsWith(prefix)) {
                members.put(name.substring(prefix.length()), typed.getValue());
            }
        });
        return Collections.unmodifiableMap(members);
    }

    Optional<String> text(String name) {
        return Optional.ofNullable(values.get(canonical(name)))
                .map(typed -> typed.getValue().strip());
    }

    Optional<Boolean> flag(String name) {
        return read(
                name,
                "true or false",
                text -> Optional.ofNullable(Map.of("true", true, "false", false).get(text)));
    }

    Optional<Long> number(String name, long least, long most) {
        return read(
                name,
                "a whole number from " + least + " to " + most,
                text -> quantity(text, Map.of("", 1L), Math::multiplyExact).filter(n -> n >= least && n <= most));
    }

    Optional<Long> size(String name) {
        return read(
                name,
                "a size from 1 byte to 256GiB, such as 512KiB or 16MiB",
                text -> quantity(text, SIZE_UNITS, Math::multiplyExact).filter(n -> n >= 1 && n <= LARGEST));
    }

    /** A duration that may be zero. */
    Optional<Duration> wait(String name) {
        return read(
                name, "0 or a duration with its unit, such as 500ms, 10s or 2m, of a year at most", Options::duration);
    }

    /** A duration of at least a millisecond. */
    Optional<Duration> timeout(String name) {
        return read(
                name,
                "a duration with its unit, such as 500ms, 10s or 2m, from 1ms to a year",
                text -> duration(text).filter(value -> value.toMillis() > 0));
    }

    <E extends Enum<E>> Optional<E> choice(String name, Class<E> type) {
        List<E> constants = List.of(type.getEnumConstants());
        String names = constants.stream()
                .map(c -> c.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                .collect(Collectors.joining(", "));
        return read(
                name,
                "one of " + names,
                text -> constants.stream()
                        .filter(c -> canonical(c.name()).equals(canonical(text)))
                        .findFirst());
    }

    private static Optional<Duration> duration(String text) {
        Optional<Duration> value = text.equals("0")
                ? Optional.of(Duration.ZERO)
                : text.startsWith("p") ? Optional.of(Duration.parse(text)) : quantity(text, TIME_UNITS, Duration::of);
        return value.filter(duration -> !duration.isNegative() && duration.compareTo(LONGEST) <= 0);
    }

    private static <U, V> Optional<V> quantity(String text, Map<String, U> units, BiFunction<Long, U, V> combine) {
        Matcher parts = QUANTITY.matcher(text);
        return parts.matches()
                ? Optional.ofNullable(units.get(parts.group(2)))
                        .map(unit -> combine.apply(Long.valueOf(parts.group(1)), unit))
                : Optional.empty();
    }

    private <V> Optional<V> read(String name, String expected, Function<String, Optional<V>> parser) {
        return text(name).map(text -> {
            String complaint = "The option %s must be %s, but is %s."
                    .formatted(
                            name,
                            expected,
                            text.contains("=") ? "followed by another option without an & between" : quote(text));
            try {
                return parser.apply(text.toLowerCase(Locale.ROOT))
                        .orElseThrow(() -> new ConfigurationException(complaint));
            } catch (ArithmeticException | DateTimeException e) {
                throw new ConfigurationException(complaint); // The cause would quote the text.
            }
        });
    }
}
