package dev.waybill.cli;

import java.util.Optional;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.stream.Stream;

/** Shows Waybill's own warnings in a line each, and with {@code --verbose} the clients' logs too. */
final class Logs extends Handler {
    /** Held, since the log manager forgets a logger's level when nobody else does. */
    private static final Logger OWN = Logger.getLogger("dev.waybill");

    private final Screen screen;
    private final boolean verbose;

    private Logs(Screen screen, boolean verbose) {
        this.screen = screen;
        this.verbose = verbose;
    }

    /** Nothing finer than INFO is ever shown, because clients trace their passwords. */
    static void show(Screen screen, boolean verbose) {
        LogManager.getLogManager().reset();
        Logger root = Logger.getLogger("");
        root.setLevel(verbose ? Level.INFO : Level.OFF);
        root.addHandler(new Logs(screen, verbose));
        OWN.setLevel(verbose ? Level.INFO : Level.WARNING);
    }

    @Override
    public void publish(LogRecord entry) {
        Stream<String> lines =
                String.valueOf(new SimpleFormatter().formatMessage(entry)).lines();
        if (verbose) {
            lines.forEach(line -> screen.note(entry.getLevel() + " " + entry.getLoggerName() + ": " + line));
            Optional.ofNullable(entry.getThrown()).ifPresent(screen::trace);
        } else if (String.valueOf(entry.getLoggerName()).startsWith(OWN.getName())) {
            lines.findFirst().ifPresent(screen::warn);
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
