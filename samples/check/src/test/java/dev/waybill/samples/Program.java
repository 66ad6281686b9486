package dev.waybill.samples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A child process with its output in a file. */
record Program(Process process, Path log) implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofMinutes(10);

    static Program start(Path folder, Map<String, String> environment, List<String> command) throws IOException {
        Path log = Files.createTempFile(folder, "program", ".log");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("WAYBILL_") || name.startsWith("SPRING_"));
        builder.environment().putAll(environment);
        return new Program(builder.start(), log);
    }

    String output() throws IOException {
        return new String(Files.readAllBytes(log), UTF_8);
    }

    /** Blocks until it has printed the text, and fails at once if it ends first. */
    void awaitOutput(String text) throws IOException {
        await().atMost(PATIENCE).until(() -> !process.isAlive() || output().contains(text));
        assertThat(output()).contains(text);
    }

    void awaitExit(int code) throws IOException, InterruptedException {
        assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                .as("it ended: %s", output())
                .isTrue();
        assertThat(process.exitValue()).as(output()).isEqualTo(code);
    }

    /** Sends SIGTERM to a program that must still be running, and waits for it to end. */
    void terminate() throws IOException, InterruptedException {
        assertThat(process.isAlive()).as("it is running: %s", output()).isTrue();
        process.destroy();
        awaitExit(143);
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
