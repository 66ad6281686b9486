package dev.waybill.testservers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One process of a {@link RedisServer}: a data node or a sentinel. */
final class RedisNode {
    private static final String OVERRIDE = "WAYBILL_REDIS_SERVER";
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    final int plainPort;

    /** The port that clients and other nodes use, which takes TLS on a secured server. */
    final int port;

    private final boolean secured;
    private final boolean sentinel;
    private final Child process;

    RedisNode(Folder folder, boolean secured, boolean sentinel, String settings) {
        this.plainPort = Ports.free();
        this.port = secured ? Ports.free() : plainPort;
        this.secured = secured;
        this.sentinel = sentinel;
        String name = "redis-" + port;
        Path data = folder.resolve(name);
        try {
            Files.createDirectory(data);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        String own = "bind %s\nport %d\ntls-port %d\ndir \"%s\"\n"
                .formatted(Ports.HOST, plainPort, secured ? port : 0, data);
        String file = folder.write(name + ".conf", own + settings).toString();
        process = new Child(
                sentinel ? List.of(executable(), file, "--sentinel") : List.of(executable(), file),
                folder.resolve(name + ".log"));
    }

    private static String executable() {
        String chosen = System.getenv(OVERRIDE);
        Stream<Path> candidates = chosen != null
                ? Stream.of(Path.of(chosen))
                : Stream.of(System.getenv("PATH").split(File.pathSeparator)).map(bin -> Path.of(bin, "redis-server"));
        return candidates
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        "There is no %s. Install Redis 7.0 or later (on Debian: apt-get install redis-server), or set %s to the server's full path."
                                .formatted(chosen != null ? chosen : "redis-server on the PATH", OVERRIDE)))
                .toString();
    }

    void start() {
        process.start();
    }

    void awaitReady() {
        process.awaitOutput(sentinel ? "+monitor" : "Ready to accept connections");
    }

    void kill() {
        process.kill();
    }

    /** Runs a command, and returns the replies as they came over the wire. */
    String ask(String command) {
        String login = secured ? "AUTH " + RedisServer.USER + " " + RedisServer.PASSWORD + "\r\n" : "";
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), plainPort)) {
            socket.setSoTimeout((int) PATIENCE.toMillis());
            socket.getOutputStream().write((login + command + "\r\n").getBytes(UTF_8));
            socket.shutdownOutput(); // The server answers, and then hangs up too.
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Repeats a command until its reply is as wanted. */
    void await(String command, Predicate<String> wanted) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (String reply = ask(command); !wanted.test(reply); reply = ask(command)) {
            if (System.nanoTime() - deadline > 0) {
                throw new IllegalStateException(
                        "Redis on port " + port + " still answers " + command + " with " + reply);
            }
            LockSupport.parkNanos(Duration.ofMillis(25).toNanos());
        }
    }
}
