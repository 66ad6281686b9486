package dev.waybill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs the command as a process, through its launcher and a shell, in an ASCII locale. */
final class Launcher {
    private final String url;
    private final Path folder;

    Launcher(String url, Path folder) {
        this.url = url;
        this.folder = folder;
    }

    record Running(Process process, Path out, Path err) implements AutoCloseable {
        Outcome outcome() throws Exception {
            assertThat(process.waitFor(3, TimeUnit.MINUTES))
                    .as("ended, after: %s", Files.readString(err))
                    .isTrue();
            return new Outcome(process.exitValue(), Files.readString(out), Files.readString(err));
        }

        @Override
        public void close() {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().onExit().join();
        }
    }

    /** Starts a script in which {@code waybill} is on the PATH. */
    Running start(String script) throws IOException {
        Path file = Files.writeString(Files.createTempFile(folder, "script", ""), "set -o pipefail\n" + script);
        Path out = Files.createTempFile(folder, "out", "");
        Path err = Files.createTempFile(folder, "err", "");
        ProcessBuilder builder = new ProcessBuilder("bash", file.toString())
                .directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        Map<String, String> environment = builder.environment();
        environment.merge(
                "PATH", Path.of("src/main/archive").toAbsolutePath().toString(), (path, own) -> own + ":" + path);
        environment.putAll(Map.of(
                "WAYBILL_URL",
                url,
                "WAYBILL_CLASSPATH",
                System.getProperty("java.class.path"),
                "JAVA_HOME",
                System.getProperty("java.home"),
                "JAVA_OPTS",
                "-XX:TieredStopAtLevel=1 -Xmx128m",
                "LC_ALL",
                "C"));
        return new Running(builder.start(), out, err);
    }

    Outcome run(String script) throws Exception {
        try (Running running = start(script)) {
            return running.outcome();
        }
    }
}
