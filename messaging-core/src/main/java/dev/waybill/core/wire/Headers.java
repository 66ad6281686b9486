package dev.waybill.core.wire;

import dev.waybill.Header;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The names of the headers that Waybill stores, and ways to look through a list of them. */
public final class Headers {
    /** Starts each of Waybill's own headers. */
    public static final String OWN = "waybill-";

    static final String ATTRIBUTE = "ce_";
    static final String CONTENT_TYPE = "content-type";
    static final String ID = "ce_id";
    static final String TIME = "ce_time";
    static final String CORRELATION = "ce_correlationid";
    static final String CAUSATION = "ce_causationid";

    /** When a message, or a request's caller, gives up. */
    public static final String EXPIRY = "ce_expirytime";

    /** On a durably retried copy, the attempt that is due. */
    static final String ATTEMPT = "waybill-attempt";

    /** On a copy of another producer's message, the id and time that the original was given. */
    static final String KEPT_ID = "waybill-id";

    static final String KEPT_TIME = "waybill-time";

    private Headers() {}

    /** The text of the last header of that name, unless it is empty. */
    public static Optional<String> text(List<Header> headers, String name) {
        return text(Header.last(headers, name));
    }

    /** The text of a header, unless it is absent or empty. */
    public static Optional<String> text(@Nullable Header header) {
        String text = header == null ? "" : header.text();
        return text.isEmpty() ? Optional.empty() : Optional.of(text);
    }

    /** The last header of that name as an RFC 3339 time, unless it is malformed. */
    public static Optional<Instant> time(List<Header> headers, String name) {
        return time(text(headers, name));
    }

    static Optional<Instant> time(Optional<String> rfc3339) {
        try {
            return rfc3339.map(text -> OffsetDateTime.parse(text).toInstant());
        } catch (DateTimeParseException malformed) {
            return Optional.empty();
        }
    }

    /** Whether a value starts as an RFC 3339 time does. */
    public static boolean looksLikeTime(byte[] value) {
        return value.length > 10 && value[4] == '-' && value[7] == '-';
    }

    /** A list to add to, without the headers whose names start with any of the prefixes. */
    public static List<Header> without(List<Header> headers, String... prefixes) {
        List<Header> rest = new ArrayList<>(headers);
        for (String prefix : prefixes) {
            rest.removeIf(header -> startsWith(header.name(), prefix));
        }
        return rest;
    }

    /** The publisher's own headers as text. */
    static Map<String, String> ofPublisher(List<Header> headers) {
        Map<String, String> own = new LinkedHashMap<>();
        for (Header header : headers) {
            String name = header.name();
            if (!startsWith(name, ATTRIBUTE) && !startsWith(name, OWN) && !name.equalsIgnoreCase(CONTENT_TYPE)) {
                own.put(name, header.text());
            }
        }
        return Collections.unmodifiableMap(own);
    }

    /** Whether any is one of Waybill's own. */
    static boolean anyOwn(List<Header> headers) {
        for (Header header : headers) {
            if (startsWith(header.name(), OWN)) {
                return true;
            }
        }
        return false;
    }

    static boolean startsWith(String text, String prefix) {
        return text.regionMatches(true, 0, prefix, 0, prefix.length());
    }
}
