package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What Redis answered, or a part of it.
 *
 * @param value bytes, a long, a list of such values (for a map, its keys and values in turn), or null
 */
record Reply(@Nullable Object value) {

    boolean isNull() {
        return value == null;
    }

    byte[] bytes() {
        return (byte[]) requireNonNull(value);
    }

    String text() {
        return new String(bytes(), UTF_8);
    }

    long number() {
        return value instanceof Long number ? number : Long.parseLong(text());
    }

    Reply get(int index) {
        return new Reply(values().get(index));
    }

    /** The elements; none if it is null. */
    List<Reply> list() {
        return values().stream().map(Reply::new).toList();
    }

    Map<String, Reply> map() {
        Map<String, Reply> map = new LinkedHashMap<>();
        for (int i = 0; i < size(); i += 2) {
            map.put(get(i).text(), get(i + 1));
        }
        return map;
    }

    int size() {
        return values().size();
    }

    private List<?> values() {
        return value == null ? List.of() : (List<?>) value;
    }
}
