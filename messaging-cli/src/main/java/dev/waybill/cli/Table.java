package dev.waybill.cli;

import static java.util.Objects.requireNonNull;

import dev.waybill.spi.Text;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lays rows out in columns, under their names. Numbers go on the right. */
final class Table {
    private static final String UNKNOWN = "unknown";

    private Table() {}

    /** The heading and a line for each row, of which there is at least one. */
    static List<String> of(List<Row> rows) {
        List<StringBuilder> lines =
                Stream.generate(StringBuilder::new).limit(rows.size() + 1).toList();
        for (String name : rows.get(0).cells().keySet()) {
            List<Object> values = rows.stream()
                    .map(row -> requireNonNull(row.cells().get(name)))
                    .toList();
            List<String> column = Stream.concat(
                            Stream.of(heading(name)), values.stream().map(Table::text))
                    .toList();
            int width = column.stream().mapToInt(String::length).max().orElseThrow();
            String layout = (isNumber(values.get(0)) ? "%" : "%-") + width + "s  ";
            for (int i = 0; i < column.size(); i++) {
                lines.get(i).append(layout.formatted(column.get(i)));
            }
        }
        return lines.stream().map(line -> line.toString().stripTrailing()).toList();
    }

    private static String heading(String name) {
        return name.replace("PerSecond", "/s").replaceAll("(?=[A-Z])", " ").toUpperCase(Locale.ROOT);
    }

    private static boolean isNumber(Object value) {
        return value instanceof Number || value instanceof OptionalLong || value instanceof OptionalInt;
    }

    static String text(Object value) {
        if (value instanceof OptionalLong number) {
            return number.isPresent() ? text(number.getAsLong()) : UNKNOWN;
        }
        if (value instanceof OptionalInt number) {
            return number.isPresent() ? text(number.getAsInt()) : UNKNOWN;
        }
        if (value instanceof Optional<?> optional) {
            return optional.map(Table::text).orElse(UNKNOWN);
        }
        if (value instanceof Number number) {
            return String.format(Locale.ROOT, "%,d", number.longValue());
        }
        if (value instanceof Boolean flag) {
            return flag ? "yes" : "no";
        }
        if (value instanceof Instant time) {
            return time.truncatedTo(ChronoUnit.SECONDS).toString();
        }
        if (value instanceof Map<?, ?> settings) {
            return text(List.copyOf(settings.entrySet()));
        }
        if (value instanceof List<?> items) {
            return items.stream().map(Table::text).collect(Collectors.joining(", "));
        }
        return Text.printable(value.toString());
    }
}
