package dev.waybill.testservers;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * RabbitMQ with no plugins, from Debian's package or from the script that {@code WAYBILL_RABBITMQ_SERVER} names. Each
 * factory blocks until it is ready. Thread-safe.
 */
public final class RabbitServer implements TestServer {
    private static final String OVERRIDE = "WAYBILL_RABBITMQ_SERVER";

    /** The script of that name on the PATH runs only as root, and changes to the system's user and data. */
    private static final String DEBIAN = "/usr/lib/rabbitmq/bin/rabbitmq-server";

    private static final String READY = "Server startup complete";
    private static final String DONE = "exit-status-0";

    private final Path script = script();
    private final Folder folder = new Folder("rabbitmq");
    private final int epmdPort = Ports.free();
    private final List<Node> nodes;
    private final List<Child> processes = new ArrayList<>();
    private final Child epmd;
    private final @Nullable Certificate certificate;

    private record Node(int id, int plainPort, int securePort, int clusterPort) {
        String name() {
            return "rabbit" + id + "@localhost";
        }
    }

    /**
     * A user's patterns for the names that it may configure, write and read. None has a quotation mark or a backslash.
     */
    public record Rights(String configure, String write, String read) {}

    private RabbitServer(int size, boolean secured, Tuning tuning, String settings) {
        nodes = IntStream.range(0, size)
                .mapToObj(id -> new Node(id, Ports.free(), Ports.free(), Ports.free()))
                .toList();
        // Left to itself, Erlang starts a port mapper that outlives everything.
        epmd = new Child(command(List.of("epmd", "-d")), folder.resolve("epmd.log"));
        try {
            certificate = secured ? Certificate.generate(folder) : null;
            epmd.start();
            epmd.awaitOutput("epmd running");
            for (Node node : nodes) {
                Child process = new Child(server(node, tuning, settings), logFile(node.id()));
                processes.add(process);
                process.start();
                if (node.id() == 0) {
                    process.awaitOutput(READY); // The others join it.
                }
            }
            awaitReady();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** One node without TLS, for tests. */
    public static RabbitServer start() {
        return start(Tuning.QUICK_START);
    }

    /** One node without TLS. */
    public static RabbitServer start(Tuning tuning) {
        return new RabbitServer(1, false, tuning, "");
    }

    /** One node that takes TLS too, with more lines for its {@code rabbitmq.conf}. */
    public static RabbitServer secured(String settings) {
        return new RabbitServer(1, true, Tuning.QUICK_START, settings);
    }

    /** Three nodes with the ids 0 to 2. */
    public static RabbitServer cluster() {
        return new RabbitServer(3, false, Tuning.QUICK_START, "");
    }

    /** The URL without TLS, with every node and the user {@code guest}, who has every right. */
    @Override
    public String url() {
        return "amqp://guest:guest@"
                + nodes.stream()
                        .map(node -> Ports.HOST + ":" + node.plainPort())
                        .collect(joining(","));
    }

    /** A node's port without TLS. */
    public int port(int node) {
        return nodes.get(node).plainPort();
    }

    /** A secured server's port for TLS. */
    public int securePort() {
        return nodes.get(0).securePort();
    }

    /** A secured server's certificate as PEM. It is valid for {@link Ports#HOST}, and not for {@code localhost}. */
    public Path caFile() {
        return requireNonNull(certificate, "This server is not secured.").pem();
    }

    /** What the first node has logged since it last started. */
    public String log() {
        return processes.get(0).output();
    }

    /** Runs {@code rabbitmqctl} on the first node, and returns what it printed. */
    public synchronized String control(String... arguments) {
        List<String> control = new ArrayList<>(List.of("sh", "-c", "\"$@\" && echo $0", DONE));
        control.addAll(List.of(
                script.resolveSibling("rabbitmqctl").toString(),
                "--quiet",
                "--node",
                nodes.get(0).name()));
        control.addAll(List.of(arguments));
        Path output = folder.resolve("rabbitmqctl.log");
        Child child = new Child(command(control), output);
        child.start();
        child.awaitOutput(DONE);
        return child.output().replace(DONE, "").strip();
    }

    /**
     * Adds a virtual host in which {@code guest} has every right, and new users, whose password is {@code guest} too.
     */
    public void addVirtualHost(String host, Map<String, Rights> users) {
        // One call, since each takes a second to start.
        StringBuilder steps = new StringBuilder("B = fun erlang:list_to_binary/1, A = rabbit_auth_backend_internal, ");
        steps.append("H = B(\"%s\"), By = B(\"tests\"), ok = rabbit_vhost:add(H, By)".formatted(host));
        users.keySet().forEach(user -> steps.append(", ok = A:add_user(B(\"%s\"), B(\"guest\"), By)".formatted(user)));
        Map<String, Rights> all = new HashMap<>(users);
        all.put("guest", new Rights(".*", ".*", ".*"));
        all.forEach((user, rights) ->
                steps.append(", ok = A:set_permissions(B(\"%s\"), H, B(\"%s\"), B(\"%s\"), B(\"%s\"), By)"
                        .formatted(user, rights.configure(), rights.write(), rights.read())));
        control("eval", steps + ".");
    }

    @Override
    public void kill() {
        processes.forEach(Child::kill);
    }

    /** Ends one node of a cluster with SIGKILL. */
    public void kill(int node) {
        processes.get(node).kill();
    }

    @Override
    public void restart() {
        processes.forEach(Child::start);
        awaitReady();
    }

    @Override
    public void close() {
        kill();
        epmd.kill();
        folder.close();
    }

    private void awaitReady() {
        processes.forEach(process -> process.awaitOutput(READY));
    }

    private static Path script() {
        Path script = Path.of(requireNonNullElse(System.getenv(OVERRIDE), DEBIAN));
        if (!Files.isExecutable(script)) {
            throw new IllegalStateException(
                    "RabbitMQ is not at %s. Install the package rabbitmq-server, or set %s to the full path of its rabbitmq-server script."
                            .formatted(script, OVERRIDE));
        }
        return script;
    }

    /** A command that sees this server's Erlang and port mapper, and none of the system's RabbitMQ settings. */
    private List<String> command(List<String> rest) {
        return Stream.concat(
                        Stream.of(
                                "env",
                                "PATH=" + script.getParent() + File.pathSeparator + System.getenv("PATH"),
                                "HOME=" + folder.resolve(""),
                                "LC_ALL=C.UTF-8",
                                "ERL_EPMD_ADDRESS=" + Ports.HOST,
                                "ERL_EPMD_PORT=" + epmdPort,
                                "ERL_CRASH_DUMP_SECONDS=0",
                                "ERL_FLAGS=-kernel inet_dist_use_interface {" + Ports.HOST.replace('.', ',') + "}",
                                "RABBITMQ_CONF_ENV_FILE=" + folder.resolve("absent"),
                                "RABBITMQ_ADVANCED_CONFIG_FILE=" + folder.resolve("absent.config")),
                        rest.stream())
                .toList();
    }

    private List<String> server(Node node, Tuning tuning, String settings) {
        return command(List.of(
                "RABBITMQ_NODENAME=" + node.name(),
                "RABBITMQ_DIST_PORT=" + node.clusterPort(),
                "RABBITMQ_CONFIG_FILE=" + folder.write("rabbit" + node.id() + ".conf", settings(node) + settings),
                "RABBITMQ_ENABLED_PLUGINS_FILE=" + folder.write("plugins" + node.id(), "[]."),
                "RABBITMQ_MNESIA_BASE=" + folder.resolve("data"),
                "RABBITMQ_LOG_BASE=" + folder.resolve("log"),
                "RABBITMQ_LOGS=-",
                // Schedulers that spin take the cores from the tests.
                "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS="
                        + (tuning == Tuning.QUICK_START ? "+sbwt none +sbwtdcpu none +sbwtdio none" : ""),
                // With this the script becomes the server, instead of starting one that would survive its death.
                "RABBITMQ_ALLOW_INPUT=true",
                script.toString(),
                "-noinput"));
    }

    private String settings(Node node) {
        String settings = "listeners.tcp.1 = %s:%d\n".formatted(Ports.HOST, node.plainPort());
        if (node.id() > 0) {
            settings += """
                    cluster_formation.peer_discovery_backend = classic_config
                    cluster_formation.classic_config.nodes.1 = %s
                    cluster_formation.classic_config.nodes.2 = %s
                    """.formatted(nodes.get(0).name(), node.name());
        }
        if (certificate != null) {
            settings += """
                    listeners.ssl.1 = %s:%d
                    ssl_options.certfile = %s
                    ssl_options.keyfile = %s
                    ssl_options.verify = verify_none
                    """.formatted(Ports.HOST, node.securePort(), certificate.pem(), keyFile(certificate));
        }
        return settings;
    }

    private Path keyFile(Certificate owner) {
        try {
            char[] password = Certificate.PASSWORD.toCharArray();
            byte[] key = KeyStore.getInstance(owner.keyStore().toFile(), password)
                    .getKey("server", password)
                    .getEncoded();
            return folder.write(
                    "key.pem",
                    "-----BEGIN PRIVATE KEY-----\n" + Base64.getMimeEncoder().encodeToString(key)
                            + "\n-----END PRIVATE KEY-----\n");
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException("Could not read the key that keytool made.", e);
        }
    }

    private Path logFile(int node) {
        return folder.resolve("rabbit" + node + ".log");
    }
}
