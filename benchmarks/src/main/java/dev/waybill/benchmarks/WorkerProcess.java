package dev.waybill.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A {@link Worker} as the benchmark drives it. It ends when its input does. */
final class WorkerProcess implements AutoCloseable {
    private final String name;
    private final Process process;
    private final PrintWriter rounds;
    private final BufferedReader answers;

    WorkerProcess(String name, String url, List<String> jvmOptions) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(
                "-Xms2g",
                "-Xmx2g",
                "-XX:+AlwaysPreTouch",
                "-XX:+UseParallelGC",
                "--enable-native-access=ALL-UNNAMED",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                "-Dorg.slf4j.simpleLogger.log.com.azure=off"));
        jvmOptions.forEach(option -> command.add(option.replace("{}", name)));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Worker.class.getName(), name, url));
        this.name = name;
        this.process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        this.rounds = new PrintWriter(process.outputWriter(UTF_8), true);
        this.answers = process.inputReader(UTF_8);
    }

    String name() {
        return name;
    }

    /** Runs a round, and returns what it measured. */
    Answer run(Work work, Load load) {
        rounds.printf("%s %s %d %d %d%n", work, load.topic(), load.messages(), load.keys(), load.bytes());
        String answer = answers.lines()
                .filter(line -> line.startsWith(Answer.PREFIX))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("The " + name + " contender failed."));
        return Answer.parse(answer);
    }

    @Override
    public void close() {
        rounds.close();
        process.onExit().completeOnTimeout(process, 30, SECONDS).join().destroyForcibly();
    }
}
