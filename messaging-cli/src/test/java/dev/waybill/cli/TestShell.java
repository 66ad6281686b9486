package dev.waybill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.BrokerBuilder;
import dev.waybill.MessageBroker;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Runs one command in this JVM. */
final class TestShell implements Shell {
    private static final Pattern WORD = Pattern.compile("'([^']*)'|\\S+");

    private final String url;
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private ByteArrayOutputStream err = new ByteArrayOutputStream();
    private InputStream in = InputStream.nullInputStream();
    private UnaryOperator<BrokerBuilder> building = UnaryOperator.identity();
    private boolean terminal;
    private int linesUntilClosed = Integer.MAX_VALUE;

    TestShell(String url) {
        this.url = url;
    }

    /** A command that runs on a thread of its own. */
    record Running(Thread thread, FutureTask<Outcome> task) {
        Outcome outcome() throws Exception {
            return task.get(2, TimeUnit.MINUTES);
        }

        Outcome interrupt() throws Exception {
            thread.interrupt();
            return outcome();
        }
    }

    /** Splits as a shell would, with single quotes. */
    static String[] words(String line) {
        return WORD.matcher(line)
                .results()
                .map(word -> requireNonNullElse(word.group(1), word.group()))
                .toArray(String[]::new);
    }

    TestShell reading(String text) {
        return reading(new ByteArrayInputStream(text.getBytes(UTF_8)));
    }

    TestShell reading(InputStream stream) {
        in = stream;
        return this;
    }

    /** Both streams then go to the one screen. */
    TestShell onTerminal() {
        terminal = true;
        err = out;
        return this;
    }

    TestShell closingOutputAfter(int lines) {
        linesUntilClosed = lines;
        return this;
    }

    TestShell building(UnaryOperator<BrokerBuilder> change) {
        building = change;
        return this;
    }

    Outcome run(String line) {
        int code = Waybill.run(this, words(line)).code();
        Thread.interrupted();
        return new Outcome(code, shown(out), shown(err));
    }

    Running start(String line) {
        FutureTask<Outcome> task = new FutureTask<>(() -> run(line));
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
        return new Running(thread, task);
    }

    String soFar() {
        return shown(err) + shown(out);
    }

    /** Without the progress that a terminal would have overwritten. */
    private static String shown(ByteArrayOutputStream stream) {
        return stream.toString(UTF_8).replaceAll("(?m)^(?:[^\n\r]*\r\033\\[K)+", "");
    }

    @Override
    public InputStream in() {
        return in;
    }

    @Override
    public OutputStream out() {
        return new OutputStream() {
            @Override
            public void write(int b) throws IOException {
                write(new byte[] {(byte) b}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                if (linesUntilClosed-- <= 0) {
                    throw new IOException("Broken pipe");
                }
                out.write(bytes, offset, length);
            }
        };
    }

    @Override
    public OutputStream err() {
        return err;
    }

    @Override
    public boolean isTerminal(Standard stream) {
        return terminal;
    }

    @Override
    public Optional<String> variable(String name) {
        return Optional.of(url).filter(value -> name.equals("WAYBILL_URL"));
    }

    @Override
    public void awaitReader(long written) {}

    @Override
    public void showLogs(Screen screen, boolean verbose) {}

    @Override
    public BrokerBuilder builder() {
        return building.apply(MessageBroker.builder());
    }
}
