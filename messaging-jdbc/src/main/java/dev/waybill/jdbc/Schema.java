package dev.waybill.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waybill.ConfigurationException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** The tables of one schema script, under the name that the application chose. */
enum Schema {
    OUTBOX(
            "outbox",
            Map.of("", "id, " + RowFormat.COLUMNS, Schema.ASIDE, "id, reason, set_aside_at, " + RowFormat.COLUMNS)),
    INBOX("inbox", Map.of("", "group_name, topic, message_id, handled_at"));

    /** What the name of the table for set-aside rows adds to its outbox's. */
    static final String ASIDE = "_aside";

    private final String part;

    @SuppressWarnings("ImmutableEnumChecker") // Made by Map.of.
    private final Map<String, String> columnsBySuffix;

    Schema(String part, Map<String, String> columnsBySuffix) {
        this.part = part;
        this.columnsBySuffix = columnsBySuffix;
    }

    TableName defaultName() {
        return new TableName(null, "waybill_" + part);
    }

    /** Makes sure that the tables are there, and returns the database's dialect. */
    Dialect prepare(DataSource dataSource, TableName table, boolean create) {
        try {
            Dialect dialect = Session.call(dataSource, Dialect::of);
            if (create && !exists(dataSource, dialect, table)) {
                create(dataSource, dialect, table);
            }
            if (!exists(dataSource, dialect, table)) {
                throw new ConfigurationException(
                        "The %s %s lacks a table or a column. Add dev/waybill/jdbc/%s from the messaging-jdbc jar to your migrations%s."
                                .formatted(
                                        part, table, scriptName(dialect), create ? "" : ", or use createTables(true)"));
            }
            return dialect;
        } catch (SQLException e) {
            throw Sql.failure("prepare the " + part + " " + table, e);
        }
    }

    private boolean exists(DataSource dataSource, Dialect dialect, TableName table) throws SQLException {
        try {
            return execute(
                    dataSource,
                    columnsBySuffix.entrySet().stream()
                            .map(each -> "SELECT %s FROM %s WHERE 1 = 0"
                                    .formatted(each.getValue(), dialect.identifier(table.plus(each.getKey()))))
                            .toList());
        } catch (SQLException e) {
            if (dialect.isMissing(e)) {
                return false;
            }
            throw e;
        }
    }

    private void create(DataSource dataSource, Dialect dialect, TableName table) throws SQLException {
        // An index lives in its table's schema, and its name may not say so.
        String script = Pattern.compile("(INDEX IF NOT EXISTS )?" + defaultName() + "(\\w*)")
                .matcher(script(dialect))
                .replaceAll(name -> name.group(1) == null
                        ? dialect.identifier(table.plus(name.group(2)))
                        : name.group(1) + dialect.identifier(table.name() + name.group(2)));
        try {
            execute(dataSource, Stream.of(script.strip().split(";\\s*")).toList());
        } catch (SQLException e) {
            if (!exists(dataSource, dialect, table)) { // Instances that start together race, and one of them wins.
                throw e;
            }
        }
    }

    private static boolean execute(DataSource dataSource, List<String> statements) throws SQLException {
        return Session.call(dataSource, connection -> {
            for (String statement : statements) {
                Sql.execute(connection, statement);
            }
            return true;
        });
    }

    private String scriptName(Dialect dialect) {
        return dialect.scriptPrefix() + "-" + part + ".sql";
    }

    private String script(Dialect dialect) {
        try (InputStream in = requireNonNull(Schema.class.getResourceAsStream(scriptName(dialect)))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
