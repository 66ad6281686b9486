package dev.waybill.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How a program ended in a JVM of its own. */
record Launch(int exit, String out, String err) {

    static Launch java(Map<String, String> environment, List<String> arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC"));
        command.addAll(arguments);
        Path out = Files.createTempFile(Path.of("target"), "launch", ".out");
        Path err = Files.createTempFile(Path.of("target"), "launch", ".err");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("WAYBILL_") || name.contains("JAVA_"));
        builder.environment().putAll(environment);
        Process process = builder.start();
        try {
            assertThat(process.waitFor(3, TimeUnit.MINUTES))
                    .as("the program ended")
                    .isTrue();
            return new Launch(process.exitValue(), Files.readString(out), Files.readString(err));
        } finally {
            process.destroyForcibly();
            Files.delete(out);
            Files.delete(err);
        }
    }

    /** A path of this module's run-time dependencies, picked by their paths. */
    static String jars(Predicate<String> wanted) throws IOException {
        return Stream.of(Files.readString(Path.of("target/runtime-jars")).split(File.pathSeparator, -1))
                .filter(wanted)
                .collect(Collectors.joining(File.pathSeparator));
    }

    /** Its standard output, once it is known to have succeeded. */
    String success() {
        assertThat(exit).as(out + err).isZero();
        return out;
    }

    /** Its standard error, once it is known to have failed. */
    String failure() {
        assertThat(exit).as(out + err).isNotZero();
        return err;
    }
}
