package dev.waybill;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.waybill.spi.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The rules for names, headers and settings that hold on every broker. */
final class Rules {
    static final Duration LONGEST_DELAY = Duration.ofDays(30);

    private static final Pattern NAME = Pattern.compile("(?!\\.+$)[A-Za-z0-9._-]{1,255}");
    private static final int MAX_HEADER_NAME = 128;
    private static final int MAX_ATTRIBUTE_NAME = 20;
    private static final int MAX_HEADERS = 64;
    private static final int MAX_HEADER_BYTES = 32 * 1024;
    private static final int MAX_ID_BYTES = 256;
    private static final Duration LONGEST = Duration.ofDays(36_500);

    /** What CloudEvents bindings, Waybill and the brokers themselves give a meaning to. */
    private static final List<String> RESERVED_PREFIXES =
            List.of("ce_", "ce-", "cloudevents_", "waybill-", "nats-", "goog");

    private static final Set<String> RESERVED_HEADERS = Set.of("content-type", "cc", "bcc");

    private static final Set<String> OWN_ATTRIBUTES = Set.of(
            "id", "specversion", "time", "datacontenttype", "data", "correlationid", "causationid", "partitionkey");

    private Rules() {}

    static String name(String what, String name) {
        if (!NAME.matcher(requireNonNull(name, what)).matches()) {
            throw new ConfigurationException(
                    "The %s name %s is not allowed. Use 1 to 255 ASCII letters, digits, '.', '-' and '_'."
                            .formatted(what, quote(name)));
        }
        if (name.regionMatches(true, 0, "waybill.", 0, 8) || name.regionMatches(true, 0, "waybill_", 0, 8)) {
            throw new ConfigurationException(
                    "The %s name %s starts like Waybill's own resources. Choose another prefix."
                            .formatted(what, quote(name)));
        }
        return name;
    }

    /** Returns {@code headers} with one more. */
    static Map<String, String> withHeader(Map<String, String> headers, String name, String value) {
        if (!consistsOf(
                name,
                MAX_HEADER_NAME,
                c -> c < 128 && (Character.isLetterOrDigit(c) || c == '.' || c == '-' || c == '_'))) {
            throw new InvalidMessageException(
                    "The header name %s is not allowed. Use 1 to %d ASCII letters, digits, '.', '-' and '_'."
                            .formatted(quote(name), MAX_HEADER_NAME));
        }
        String lower = name.toLowerCase(Locale.ROOT);
        if (RESERVED_HEADERS.contains(lower) || RESERVED_PREFIXES.stream().anyMatch(lower::startsWith)) {
            throw new InvalidMessageException(
                    "The header name " + quote(name) + " is reserved by Waybill or by a broker. Rename it.");
        }
        return with(headers, name, value);
    }

    /** Returns {@code attributes} with one more. */
    static Map<String, String> withAttribute(Map<String, String> attributes, String name, String value) {
        if (!consistsOf(name, MAX_ATTRIBUTE_NAME, c -> (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'))) {
            throw new InvalidMessageException(
                    "The attribute name %s is not allowed. Use 1 to %d lower-case ASCII letters and digits."
                            .formatted(quote(name), MAX_ATTRIBUTE_NAME));
        }
        if (OWN_ATTRIBUTES.contains(name)) {
            throw new InvalidMessageException(
                    "Waybill sets the attribute " + quote(name) + " itself. Use its own option, if it has one.");
        }
        if (value.isEmpty()) {
            throw new InvalidMessageException("The attribute " + quote(name) + " is empty. Leave it out.");
        }
        return with(attributes, name, value);
    }

    static String id(String what, String id) {
        if (requireNonNull(id, what).isBlank() || Text.utf8Length(what, id) > MAX_ID_BYTES) {
            throw new InvalidMessageException("The %s %s is not allowed. Use text of 1 to %d bytes that is not blank."
                    .formatted(what, quote(id), MAX_ID_BYTES));
        }
        return id;
    }

    static int between(String what, int value, int least, int most) {
        if (value < least || value > most) {
            throw new ConfigurationException(
                    "%s must be from %d to %d, but is %d.".formatted(what, least, most, value));
        }
        return value;
    }

    static Duration positive(String what, Duration value) {
        if (value.isZero()) {
            throw new ConfigurationException(what + " must be longer than zero.");
        }
        return notNegative(what, value);
    }

    static Duration notNegative(String what, Duration value) {
        if (value.isNegative() || value.compareTo(LONGEST) > 0) {
            throw new ConfigurationException(
                    what + " must be neither negative nor over 100 years, but is " + value + ".");
        }
        return value;
    }

    static Duration delay(Duration delay) {
        if (delay.isNegative() || delay.compareTo(LONGEST_DELAY) > 0) {
            throw new InvalidMessageException("A delay is from zero to 30 days, but this one is " + delay
                    + ". For longer, keep the work in a database.");
        }
        return delay;
    }

    static Duration ttl(Duration ttl) {
        if (ttl.isNegative() || ttl.isZero() || ttl.compareTo(LONGEST) > 0) {
            throw new InvalidMessageException("A ttl is longer than zero and 100 years at most, but this one is " + ttl
                    + ". For no expiry, leave it out.");
        }
        return ttl;
    }

    /** RFC 3339 has four digits for the year. */
    static Instant writable(Instant time) {
        if (time.isBefore(Instant.EPOCH) || time.isAfter(Instant.parse("9999-12-31T23:59:59Z"))) {
            throw new InvalidMessageException(
                    "The time " + time + " cannot be stored. Use one from the years 1970 to 9999, or leave it out.");
        }
        return time;
    }

    static <E> List<E> append(List<E> list, E element) {
        return Stream.concat(list.stream(), Stream.of(requireNonNull(element))).toList();
    }

    private static boolean consistsOf(String name, int maxLength, IntPredicate allowed) {
        for (int i = 0; i < name.length(); i++) {
            if (!allowed.test(name.charAt(i))) {
                return false;
            }
        }
        return !name.isEmpty() && name.length() <= maxLength;
    }

    private static Map<String, String> with(Map<String, String> entries, String name, String value) {
        Map<String, String> copy = new LinkedHashMap<>(entries);
        copy.put(name, requireNonNull(value, name));
        long bytes = 0;
        for (Map.Entry<String, String> entry : copy.entrySet()) {
            bytes += entry.getKey().length() + Text.utf8Length(entry.getKey(), entry.getValue());
        }
        if (copy.size() > MAX_HEADERS || bytes > MAX_HEADER_BYTES) {
            throw new InvalidMessageException(
                    "With %s the message has %d headers of %d bytes, and the limit is %d of %d bytes. Move the data into the payload."
                            .formatted(quote(name), copy.size(), bytes, MAX_HEADERS, MAX_HEADER_BYTES));
        }
        return Collections.unmodifiableMap(copy);
    }
}
