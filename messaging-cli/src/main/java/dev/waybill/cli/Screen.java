package dev.waybill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.spi.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.channels.ClosedByInterruptException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import tools.jackson.databind.json.JsonMapper;

/** Results go to standard output and everything else to standard error, both in UTF-8. */
final class Screen {
    private static final String CLEAR_LINE = "\r\033[K";

    private final Shell shell;
    private final PrintWriter err;
    private final boolean json;
    private long written;
    private boolean progressShown;
    private volatile boolean muted;

    Screen(Shell shell, boolean json) {
        this.shell = shell;
        this.err = new PrintWriter(shell.err(), true, UTF_8);
        this.json = json;
    }

    boolean wantsJson() {
        return json;
    }

    boolean isTerminal() {
        return shell.isTerminal(Shell.Standard.OUT);
    }

    /** Writes a line of text, with whatever could steer a terminal escaped. */
    void line(String text) {
        write(Text.printable(text).getBytes(UTF_8));
    }

    /** Writes a line that is exact, unless it goes to a terminal. */
    void data(byte[] bytes) {
        if (isTerminal()) {
            line(new String(bytes, UTF_8));
        } else {
            write(bytes);
        }
    }

    void json(Object value) {
        data(JsonMapper.shared().writeValueAsBytes(value));
    }

    /** Says what a command did: in a sentence, or with {@code --json} in fields. */
    void result(String sentence, Row fields) {
        if (json) {
            json(fields.cells());
        } else {
            line(sentence);
        }
    }

    /** Shows rows as a table, or says that there are none, or with {@code --json} writes them as an array. */
    void table(List<Row> rows, String none) {
        if (json) {
            json(rows.stream().map(Row::cells).toList());
        } else if (rows.isEmpty()) {
            note(none);
        } else {
            Table.of(rows).forEach(this::line);
        }
    }

    private void write(byte[] bytes) {
        byte[] line = Arrays.copyOf(bytes, bytes.length + 1);
        line[bytes.length] = '\n';
        try {
            shell.out().write(line);
            written += line.length;
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    /** Blocks until the output's reader has taken everything, where that can be known. */
    void awaitReader() throws InterruptedException {
        try {
            shell.awaitReader(written);
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    private static Failure unwritable(IOException e) {
        if (e instanceof ClosedByInterruptException) {
            return Failure.of(e);
        }
        boolean closed = String.valueOf(e.getMessage()).toLowerCase(Locale.ROOT).matches("broken pipe|the pipe .*");
        return new Failure(
                closed ? Exit.PIPE_CLOSED : Exit.FAILED, "Cannot write the output. " + e.getMessage() + ".", "", e);
    }

    /** Tells the operator something, in one line without secrets. Any thread. */
    synchronized void note(String text) {
        endProgress();
        err.println(Text.printable(Secrets.scrub(text)));
    }

    void warn(String text) {
        if (!muted) {
            note("warning: " + text);
        }
    }

    /** For a command that shows failures in its own way. */
    void muteWarnings() {
        muted = true;
    }

    synchronized void trace(Throwable thrown) {
        StringWriter trace = new StringWriter();
        thrown.printStackTrace(new PrintWriter(trace));
        trace.toString().lines().forEach(line -> note(line.replace("\t", "    ")));
    }

    /** Leaves the cursor after a question. */
    synchronized void ask(String question) {
        err.print(Text.printable(question));
        err.flush();
    }

    /** Keeps the operator informed until the result is closed: in place on a terminal, and otherwise now and then. */
    Progress progress(Supplier<String> status) {
        boolean live = shell.isTerminal(Shell.Standard.ERR);
        return new Progress(
                live ? Duration.ofMillis(500) : Duration.ofSeconds(30),
                live ? () -> overwrite(status.get()) : () -> note(status.get()),
                this::endProgress);
    }

    private synchronized void overwrite(String status) {
        err.print(CLEAR_LINE + Text.printable(status));
        err.flush();
        progressShown = true;
    }

    private synchronized void endProgress() {
        if (progressShown) {
            err.print(CLEAR_LINE);
            err.flush();
            progressShown = false;
        }
    }

    /** Such as "1 message" or "1,200 messages". */
    static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }
}
