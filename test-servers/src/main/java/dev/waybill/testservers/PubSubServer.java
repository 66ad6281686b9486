package dev.waybill.testservers;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Google's Pub/Sub emulator: the jar that {@code WAYBILL_PUBSUB_EMULATOR} names, or else the one beside the
 * {@code gcloud} on the PATH, which is never run. It keeps everything in memory, so unlike the other servers it
 * restarts empty. Thread-safe.
 */
public final class PubSubServer implements TestServer {
    /** The project in {@link #url()}. The emulator takes any. */
    public static final String PROJECT = "waybill-local";

    /** What to tell someone who lacks the emulator. */
    public static final String HOW_TO_INSTALL =
            "Found no Pub/Sub emulator. Install the Google Cloud CLI with its pubsub-emulator component (gcloud components install pubsub-emulator, or the package google-cloud-cli-pubsub-emulator), or set WAYBILL_PUBSUB_EMULATOR to the full path of its jar.";

    private static final String OVERRIDE = "WAYBILL_PUBSUB_EMULATOR";

    private final Folder folder = new Folder("pubsub");
    private final int port = Ports.free();
    private final Child process;

    private PubSubServer(Path jar, Tuning tuning) {
        // It keeps a thread for each ordering key of each subscription.
        List<String> command = new ArrayList<>(List.of(Child.jdkTool("java"), "-Xss256k", "-XX:+UseSerialGC"));
        if (tuning == Tuning.QUICK_START) {
            command.add("-XX:TieredStopAtLevel=1");
        }
        command.addAll(List.of("-jar", jar.toString(), "--host=" + Ports.HOST, "--port=" + port));
        process = new Child(command, folder.resolve("pubsub.log"));
        try {
            restart();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /**
     * Starts it, and blocks until it is ready.
     *
     * @throws IllegalStateException if it is not {@linkplain #isInstalled() installed}
     */
    public static PubSubServer start(Tuning tuning) {
        return new PubSubServer(
                jar(System.getenv()).orElseThrow(() -> new IllegalStateException(HOW_TO_INSTALL)), tuning);
    }

    /** Whether this machine has the emulator. */
    public static boolean isInstalled() {
        return jar(System.getenv()).isPresent();
    }

    @Override
    public String url() {
        return "pubsub://%s?emulator=%s:%d".formatted(PROJECT, Ports.HOST, port);
    }

    /** Its port. */
    public int port() {
        return port;
    }

    @Override
    public void kill() {
        process.kill();
    }

    @Override
    public void restart() {
        process.start();
        process.awaitOutput("Server started, listening on");
    }

    @Override
    public void close() {
        kill();
        folder.close();
    }

    static Optional<Path> jar(Map<String, String> environment) {
        String named = environment.getOrDefault(OVERRIDE, "").strip();
        if (named.isEmpty()) {
            return Stream.of(environment.getOrDefault("PATH", "").split(File.pathSeparator, -1))
                    .map(each -> Path.of(each, "gcloud"))
                    .filter(Files::isRegularFile)
                    .flatMap(gcloud -> jarBeside(gcloud).stream())
                    .findFirst();
        }
        if (!Files.isRegularFile(Path.of(named))) {
            throw new IllegalStateException(
                    "%s names %s, which is no file. Set it to the emulator's jar.".formatted(OVERRIDE, named));
        }
        return Optional.of(Path.of(named).toAbsolutePath());
    }

    private static Optional<Path> jarBeside(Path gcloud) {
        try {
            Path lib = gcloud.toRealPath()
                    .resolveSibling("../platform/pubsub-emulator/lib")
                    .normalize();
            try (Stream<Path> files = Files.isDirectory(lib) ? Files.list(lib) : Stream.empty()) {
                return files.filter(file -> file.getFileName().toString().matches("cloud-pubsub-emulator.*\\.jar"))
                        .max(Comparator.naturalOrder());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
