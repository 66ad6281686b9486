package dev.waybill.testservers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.testservers.TestServer.Tuning;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * A throwaway PostgreSQL or MariaDB from the installed packages. Its processes and its data go when it is closed, or
 * when this JVM ends in any way. The caller brings the JDBC driver. Thread-safe.
 */
public abstract sealed class DatabaseServer implements AutoCloseable permits PostgresServer, MariaServer {
    static final boolean AS_ROOT = "root".equals(System.getProperty("user.name"));

    final int port = Ports.free();
    final Folder folder;
    private final AtomicInteger databases = new AtomicInteger();

    DatabaseServer(String name) {
        folder = new Folder(name);
    }

    /** Starts PostgreSQL for tests. */
    public static DatabaseServer postgres() {
        return start("postgresql", Tuning.QUICK_START);
    }

    /** Starts MariaDB for tests. */
    public static DatabaseServer mariadb() {
        return start("mariadb", Tuning.QUICK_START);
    }

    /**
     * Starts {@code postgresql} or {@code mariadb}, and blocks until it is ready. For a quick start it does not flush
     * to disk, so its commits outlive the server's death but not the machine's.
     *
     * @throws IllegalArgumentException if there is no such database
     */
    public static DatabaseServer start(String name, Tuning tuning) {
        DatabaseServer server = switch (name.strip().toLowerCase(Locale.ROOT)) {
            case "postgresql", "postgres" -> new PostgresServer(tuning);
            case "mariadb" -> new MariaServer(tuning);
            default ->
                throw new IllegalArgumentException(
                        "There is no server for '" + name + "'. Choose from: postgresql, mariadb");
        };
        try {
            server.install();
            server.restart();
            return server;
        } catch (RuntimeException e) {
            server.close();
            throw e;
        }
    }

    /** Creates an empty database, and returns its JDBC URL, which names the user and survives a restart. */
    public final String createDatabase() {
        String name = "test" + databases.incrementAndGet();
        try (Connection connection = DriverManager.getConnection(url(""));
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE DATABASE " + name);
        } catch (SQLException e) {
            throw new IllegalStateException("Could not create a database.", e);
        }
        return url(name);
    }

    /** Ends it with no shutdown, as a crash would, and blocks until it is gone. Its data stays. */
    public abstract void kill();

    /** Kills it if it runs, starts it on the same port and data, and blocks until it is ready. */
    public abstract void restart();

    /** Kills it and removes its data. It may be repeated. */
    @Override
    public final void close() {
        kill();
        folder.close();
    }

    /** Makes the data directory. */
    abstract void install();

    /** The URL of a database, or of the server if the name is empty. */
    abstract String url(String database);

    /** Runs a command to its end. */
    static void run(List<String> command) {
        try {
            Process process = new ProcessBuilder(command)
                    .directory(new File("/"))
                    .redirectErrorStream(true)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(String.join(" ", command) + " failed:\n" + output);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Finds a program on the path, or else in the folders where Debian's package puts it. */
    static Path program(String name, String debianPackage, Stream<Path> elsewhere) {
        Stream<Path> path = Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .map(Path::of);
        return Stream.concat(path, elsewhere)
                .map(folder -> folder.resolve(name).toAbsolutePath())
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() ->
                        new IllegalStateException("Found no %s. Install it (apt-get install %s), or put it on the PATH."
                                .formatted(name, debianPackage)));
    }
}
