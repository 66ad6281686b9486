package dev.waybill.jdbc;

import static dev.waybill.spi.Text.quote;

import dev.waybill.ConfigurationException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A table's name, of characters that mean nothing in SQL, whether in an identifier or in a literal. */
record TableName(@Nullable String schema, String name) {
    // Short enough that a suffix stays within PostgreSQL's 63 characters, where it would cut the name silently.
    private static final Pattern FORM = Pattern.compile("(?:(\\w{1,63})\\.)?(\\w{1,56})");

    static TableName parse(String text) {
        Matcher parts = FORM.matcher(text.strip());
        if (!parts.matches()) {
            throw new ConfigurationException(
                    "The table name %s is not allowed. Use name or schema.name, without quotes, where the name has up to 56 ASCII letters, digits and '_'."
                            .formatted(quote(text)));
        }
        return new TableName(parts.group(1), parts.group(2));
    }

    TableName plus(String suffix) {
        return new TableName(schema, name + suffix);
    }

    @Override
    public String toString() {
        return schema == null ? name : schema + "." + name;
    }
}
