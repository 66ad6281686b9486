package dev.waybill.cli;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.waybill.StartAt;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of options as people type them. */
final class Values {
    private static final Pattern DURATION = Pattern.compile("([0-9]{1,9})\\s*(ms|s|m|min|h|d)");
    private static final Map<String, ChronoUnit> UNITS = Map.of(
            "ms", ChronoUnit.MILLIS,
            "s", ChronoUnit.SECONDS,
            "m", ChronoUnit.MINUTES,
            "min", ChronoUnit.MINUTES,
            "h", ChronoUnit.HOURS,
            "d", ChronoUnit.DAYS);

    private Values() {}

    static Duration duration(String text) {
        return parseDuration(text)
                .filter(duration -> !duration.isZero() && duration.toDays() <= 36_500)
                .orElseThrow(
                        () -> refusal(text, "a duration above zero with its unit, such as 500ms, 10s, 5m, 2h or 1d"));
    }

    private static Optional<Duration> parseDuration(String text) {
        Matcher parts = DURATION.matcher(text.strip().toLowerCase(Locale.ROOT));
        return parts.matches()
                ? Optional.of(Duration.of(Long.parseLong(parts.group(1)), requireNonNull(UNITS.get(parts.group(2)))))
                : Optional.empty();
    }

    /** A time with its zone, or a duration that says how long ago. */
    static Instant time(String text) {
        return parseTime(text)
                .orElseThrow(() -> refusal(
                        text, "a time with its zone, such as 2030-01-31T09:00:00Z, or how long ago, such as 2h"));
    }

    private static Optional<Instant> parseTime(String text) {
        try {
            return Optional.of(parseDuration(text)
                    .map(Instant.now()::minus)
                    .orElseGet(() -> OffsetDateTime.parse(text.strip().replaceFirst(" ", "T"))
                            .toInstant()));
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }

    static StartAt start(String text) {
        return switch (text.strip().toLowerCase(Locale.ROOT)) {
            case "earliest" -> StartAt.earliest();
            case "latest" -> StartAt.latest();
            default ->
                StartAt.instant(parseTime(text)
                        .orElseThrow(() -> refusal(
                                text,
                                "earliest, latest, a time with its zone such as 2030-01-31T09:00:00Z, or how long ago"
                                        + " such as 2h")));
        };
    }

    /** A name and a value, around the first separator. */
    static Map.Entry<String, String> pair(String text, char separator, String form) {
        int at = text.indexOf(separator);
        if (at < 1) {
            throw refusal(text, form);
        }
        return Map.entry(text.substring(0, at).strip(), text.substring(at + 1));
    }

    static TypeConversionException refusal(String text, String expected) {
        return new TypeConversionException(quote(Secrets.shown(text)) + " is not " + expected + ".");
    }

    /** A topic's, group's or endpoint's name. The library's refusal of a misplaced URL would quote it. */
    static final class Name implements ITypeConverter<String> {
        @Override
        public String convert(String text) {
            if (Secrets.mayBeIn(text)) {
                throw refusal(text, "a name. If it is the broker's URL, put --url before it");
            }
            return text.strip();
        }
    }

    /** A whole number from 1. */
    static final class Positive implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            if (!text.strip().matches("0*[1-9][0-9]{0,8}")) {
                throw refusal(text, "a whole number from 1 to 999999999");
            }
            return Integer.valueOf(text.strip());
        }
    }
}
