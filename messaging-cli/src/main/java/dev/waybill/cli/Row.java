package dev.waybill.cli;

import java.util.LinkedHashMap;
import java.util.Map;

/** Named values in order: a line of a table, and an object in JSON. An empty optional is unknown. */
final class Row {
    private final Map<String, Object> cells = new LinkedHashMap<>();

    static Row of(String name, Object value) {
        return new Row().and(name, value);
    }

    Row and(String name, Object value) {
        cells.put(name, value instanceof Row nested ? nested.cells : value);
        return this;
    }

    Map<String, Object> cells() {
        return cells;
    }
}
