package dev.waybill.jdbc;

import dev.waybill.ConfigurationException;
import dev.waybill.spi.Text;
import java.time.Duration;

/** Checks the builders' settings. */
final class Limits {
    private Limits() {}

    static Duration between(String setting, Duration value, Duration least, int mostDays) {
        if (value.compareTo(least) < 0 || value.compareTo(Duration.ofDays(mostDays)) > 0) {
            throw new ConfigurationException(
                    "%s must be from %s to %d days, but is %s.".formatted(setting, Text.of(least), mostDays, value));
        }
        return value;
    }
}
