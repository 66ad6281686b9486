package dev.waybill.testservers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A command that can be started and killed again and again, and never outlives this JVM. Thread-safe. */
final class Child {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final int LOG_TAIL = 4000;

    // The shell becomes the command, and leaves behind a watcher on the pipe that only this JVM holds open.
    private static final String LEASH =
            "exec 3<&0; (trap '' INT TERM HUP; read -r _ <&3; kill -9 $$ 2>/dev/null) & exec \"$@\" </dev/null 3<&-";

    private final ProcessBuilder builder;
    private final Path log;
    private volatile @Nullable Process process;

    /** A command that is not running yet. Each run's output replaces the log. */
    Child(List<String> command, Path log) {
        this.log = log;
        this.builder = new ProcessBuilder(Stream.concat(Stream.of("sh", "-c", LEASH, "sh"), command.stream())
                        .toList())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
    }

    /** The path of one of this JDK's programs. */
    static String jdkTool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    /** Starts it, in place of any run that is under way. */
    synchronized void start() {
        kill();
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Blocks until it has printed the text, and fails with the end of its log if it stops or stalls first. */
    void awaitOutput(String text) {
        Process run = process;
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        try {
            boolean over = run == null;
            while (true) {
                String output = output();
                if (output.contains(text)) {
                    return;
                }
                if (run == null || over) {
                    throw new IllegalStateException("%s never printed '%s'. Its output ends:%n%s"
                            .formatted(
                                    log.getFileName(),
                                    text,
                                    output.substring(Math.max(0, output.length() - LOG_TAIL))));
                }
                over = run.waitFor(25, MILLISECONDS) || System.nanoTime() - deadline > 0;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for " + log.getFileName() + ".", e);
        }
    }

    /** What it has printed since it last started. */
    String output() {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends SIGKILL, and blocks until it is gone. */
    synchronized void kill() {
        Process run = process;
        if (run != null) {
            run.destroyForcibly().onExit().join();
        }
    }
}
