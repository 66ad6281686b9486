package dev.waybill.testservers;

import dev.waybill.testservers.TestServer.Tuning;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** MariaDB, which reads none of the machine's option files. */
final class MariaServer extends DatabaseServer {
    private final Tuning tuning;
    private final Child process;

    MariaServer(Tuning tuning) {
        super("mariadb");
        this.tuning = tuning;
        this.process = new Child(
                command(
                        "mariadbd",
                        "--port=" + port,
                        "--bind-address=" + Ports.HOST,
                        "--socket=" + folder.resolve("socket"),
                        "--skip-name-resolve"),
                folder.resolve("mariadb.log"));
    }

    @Override
    void install() {
        run(command(
                "mariadb-install-db",
                "--auth-root-authentication-method=normal",
                "--skip-test-db",
                "--skip-name-resolve"));
    }

    @Override
    String url(String database) {
        return "jdbc:mariadb://%s:%s/%s?user=root".formatted(Ports.HOST, port, database);
    }

    @Override
    public void kill() {
        process.kill();
    }

    @Override
    public void restart() {
        process.start();
        process.awaitOutput("ready for connections");
    }

    private List<String> command(String name, String... arguments) {
        List<String> command = new ArrayList<>();
        command.add(
                program(name, "mariadb-server", Stream.of(Path.of("/usr/sbin"))).toString());
        command.addAll(
                List.of("--no-defaults", "--datadir=" + folder.resolve("data"), "--tmpdir=" + folder.resolve("")));
        if (AS_ROOT) {
            command.add("--user=root");
        }
        command.addAll(
                tuning == Tuning.FULL_SPEED
                        ? List.of("--innodb-buffer-pool-size=1G", "--innodb-log-file-size=1G")
                        : List.of(
                                "--innodb-flush-log-at-trx-commit=2", "--innodb-log-file-size=16M", "--debug-no-sync"));
        command.addAll(List.of(arguments));
        return command;
    }
}
