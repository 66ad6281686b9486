package dev.waybill.testservers;

import dev.waybill.testservers.TestServer.Tuning;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** PostgreSQL. It refuses to run as root, so root runs it as {@code nobody}. */
final class PostgresServer extends DatabaseServer {
    private final Path data = folder.resolve("data");
    private final Tuning tuning;
    private final Child process;

    PostgresServer(Tuning tuning) {
        super("postgresql");
        this.tuning = tuning;
        this.process = new Child(serverCommand(), folder.resolve("postgresql.log"));
    }

    private List<String> serverCommand() {
        return command(
                "postgres",
                "-D",
                data.toString(),
                "--port=" + port,
                "--listen_addresses=" + Ports.HOST,
                "--unix_socket_directories=",
                // These two leave nothing outside the folder when the server is killed.
                "--dynamic_shared_memory_type=mmap",
                "--shared_memory_type=mmap",
                "--fsync=" + (tuning == Tuning.FULL_SPEED),
                "--shared_buffers=" + (tuning == Tuning.FULL_SPEED ? "1GB" : "32MB"),
                "--max_wal_size=4GB");
    }

    @Override
    void install() {
        if (AS_ROOT) {
            run(List.of("chown", "nobody", folder.resolve("").toString()));
        }
        run(command(
                "initdb", "-D", data.toString(), "-U", "waybill", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"));
    }

    @Override
    String url(String database) {
        return "jdbc:postgresql://%s:%s/%s?user=waybill"
                .formatted(Ports.HOST, port, database.isEmpty() ? "postgres" : database);
    }

    /** An immediate stop, unlike SIGKILL, takes the backends along and gives back the semaphores. */
    @Override
    public synchronized void kill() {
        try {
            if (Files.exists(data.resolve("postmaster.pid"))) {
                run(command("pg_ctl", "stop", "-D", data.toString(), "-m", "immediate"));
            }
        } finally {
            process.kill();
        }
    }

    @Override
    public synchronized void restart() {
        kill();
        process.start();
        process.awaitOutput("database system is ready to accept connections");
    }

    private static List<String> command(String name, String... arguments) {
        List<String> command = new ArrayList<>();
        if (AS_ROOT) {
            command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"));
        }
        try {
            // The others lie beside the real initdb. Debian's path has only wrappers, for some of them.
            Path initdb = program("initdb", "postgresql", debianFolders()).toRealPath();
            command.add(initdb.resolveSibling(name).toString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        command.addAll(List.of(arguments));
        return command;
    }

    /** Newest first. */
    private static Stream<Path> debianFolders() {
        return Stream.ofNullable(new File("/usr/lib/postgresql").listFiles())
                .flatMap(Stream::of)
                .sorted(Comparator.reverseOrder())
                .map(version -> version.toPath().resolve("bin"));
    }
}
