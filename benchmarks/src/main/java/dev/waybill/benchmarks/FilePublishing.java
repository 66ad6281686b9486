package dev.waybill.benchmarks;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.json.JsonMapper;

/**
 * The command publishing a 1 GB file in a 128 MB heap, beside a program with 2 GB that makes the same orders and
 * publishes them through the API. Each is timed from the start of its process to the end.
 */
public final class FilePublishing {
    private static final int FILE_BYTES = 1_000_000_000;

    private FilePublishing() {}

    /** The program. Takes the URL, the topic, and the numbers of messages, keys and bytes. */
    public static void main(String[] args) throws Exception {
        try (ApiContender api = new ApiContender(args[0])) {
            api.publish(new Load(
                    args[1], Integer.parseInt(args[2]), Integer.parseInt(args[3]), Integer.parseInt(args[4]), 0));
        }
    }

    static void measure(String url, Plan plan) throws IOException {
        Load load = new Load(
                "bench-file-" + System.currentTimeMillis(),
                FILE_BYTES / plan.bytes(),
                plan.keys().get(0),
                plan.bytes(),
                0);
        Path file = Files.createTempFile("orders", ".jsonl");
        file.toFile().deleteOnExit(); // After Ctrl-C too.
        System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "error");
        List<String> program = List.of(
                "-Xmx2g",
                "-XX:+UseParallelGC",
                FilePublishing.class.getName(),
                url,
                load.topic(),
                Integer.toString(load.messages()),
                Integer.toString(load.keys()),
                Integer.toString(load.bytes()));
        List<String> command = new ArrayList<>(List.of(
                "-Xmx128m",
                "-XX:+UseParallelGC",
                "-XX:NewRatio=1",
                "dev.waybill.cli.Main",
                "publish",
                load.topic(),
                file.toString(),
                "--url",
                url));
        command.addAll(load.keyed() ? List.of("--key-field", "customer") : List.of());
        try (ApiContender admin = new ApiContender(url)) {
            write(load, file);
            warmUp(admin, load);
            Report report = new Report();
            for (int round = 0; round < plan.rounds(); round++) {
                for (boolean plain : List.of(round % 2 != 0, round % 2 == 0)) {
                    admin.prepare(load);
                    Cost cost = run(plain ? program : command);
                    if (admin.broker
                                    .admin()
                                    .lag(load.topic(), Load.GROUP)
                                    .total()
                                    .orElse(load.messages())
                            != load.messages()) {
                        throw new IllegalStateException("The broker does not hold every order exactly once.");
                    }
                    admin.broker.admin().deleteTopic(load.topic());
                    report.add(plain ? "plain" : "command", load.messages(), new Answer().add("publish-file", cost));
                }
            }
            report.print(load.keys());
        }
    }

    /** A server that runs on a JVM would otherwise be slow for whoever goes first. */
    private static void warmUp(ApiContender api, Load load) {
        Load part = new Load(load.topic() + "-warm", load.messages() / 3, load.keys(), load.bytes(), 0);
        api.prepare(part);
        try {
            api.publish(part);
        } catch (Exception e) {
            throw new IllegalStateException("Warming up failed.", e);
        }
        api.broker.admin().deleteTopic(part.topic());
    }

    private static void write(Load load, Path file) throws IOException {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file), 1 << 20)) {
            for (Order order : load.orders()) {
                out.write(JsonMapper.shared().writeValueAsBytes(order));
                out.write('\n');
            }
        }
    }

    private static Cost run(List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(arguments);
        long start = System.nanoTime();
        Process process = new ProcessBuilder(command)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        Duration cpu = Duration.ZERO;
        try {
            while (!process.waitFor(50, MILLISECONDS)) {
                cpu = process.info().totalCpuDuration().orElse(cpu); // It cannot be asked afterwards.
            }
        } catch (InterruptedException e) {
            process.destroyForcibly();
            throw new IllegalStateException(e);
        }
        if (process.exitValue() != 0) {
            throw new IllegalStateException("Publishing the file failed.");
        }
        return new Cost(System.nanoTime() - start, cpu.toNanos());
    }
}
