package dev.waybill.testservers;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The installed {@code nats-server}, or the one that {@code WAYBILL_NATS_SERVER} names. Each factory blocks until it is
 * ready. Thread-safe.
 */
public final class NatsServer implements TestServer {
    /** A {@linkplain #secured() secured} server's user. */
    public static final String USER = "root";

    /** The password of {@link #USER}. */
    public static final String PASSWORD = "root-secret";

    private static final String OVERRIDE = "WAYBILL_NATS_SERVER";

    private final String executable = executable();
    private final Folder folder = new Folder("nats");
    private final List<Node> nodes;
    private final List<Child> processes = new ArrayList<>();
    private final @Nullable Certificate certificate;

    private record Node(int id, int port, int routePort) {}

    private NatsServer(int size, boolean jetStream, boolean secured, String configuration) {
        nodes = IntStream.range(0, size)
                .mapToObj(id -> new Node(id, Ports.free(), Ports.free()))
                .toList();
        try {
            certificate = secured ? Certificate.generate(folder) : null;
            String shared = configuration + "\n" + (certificate == null ? "" : security(certificate));
            for (Node node : nodes) {
                Path file = folder.write("nats-" + node.id() + ".conf", configuration(node, jetStream) + shared);
                processes.add(new Child(
                        List.of(executable, "-c", file.toString()), folder.resolve("nats-" + node.id() + ".log")));
            }
            restart();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** One node with JetStream and no security. */
    public static NatsServer start() {
        return configured("");
    }

    /** The same as {@link #start()}, since the server needs no tuning either way. */
    public static NatsServer start(Tuning tuning) {
        return start();
    }

    /** One node with JetStream, and with these lines added to its configuration file. */
    public static NatsServer configured(String configuration) {
        return new NatsServer(1, true, false, configuration);
    }

    /** One node of core NATS alone. */
    public static NatsServer withoutJetStream() {
        return new NatsServer(1, false, false, "");
    }

    /** One node that requires TLS and the password of {@link #USER}. */
    public static NatsServer secured() {
        return new NatsServer(1, true, true, "");
    }

    /** Three nodes with the ids 0 to 2. They elect their leader a moment after this returns. */
    public static NatsServer cluster() {
        return new NatsServer(3, true, false, "");
    }

    @Override
    public String url() {
        return certificate == null
                ? "nats://" + nodes.stream().map(node -> address(node.port())).collect(joining(","))
                : "nats+tls://%s:%s@%s?caFile=%s".formatted(USER, PASSWORD, address(port()), caFile());
    }

    /** The first node's port for clients. */
    public int port() {
        return nodes.get(0).port();
    }

    /** What the first node has logged since it last started. */
    public String log() {
        return processes.get(0).output();
    }

    /** A secured server's certificate as PEM. It is valid for {@link Ports#HOST}, and not for {@code localhost}. */
    public Path caFile() {
        return requireNonNull(certificate, "This server is not secured.").pem();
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
        processes.forEach(process -> process.awaitOutput("Server is ready"));
    }

    @Override
    public void close() {
        kill();
        folder.close();
    }

    private String configuration(Node node, boolean jetStream) {
        String text = "server_name: node-%d\nlisten: \"%s\"\n".formatted(node.id(), address(node.port()));
        if (jetStream) {
            text += "jetstream { store_dir: \"%s\" }\n".formatted(folder.resolve("data-" + node.id()));
        }
        if (nodes.size() > 1) {
            String routes = nodes.stream()
                    .map(peer -> "\"nats://" + address(peer.routePort()) + "\"")
                    .collect(joining(", "));
            text += "cluster { name: test, listen: \"%s\", routes: [%s] }\n"
                    .formatted(address(node.routePort()), routes);
        }
        return text;
    }

    private String security(Certificate certificate) {
        try {
            char[] password = Certificate.PASSWORD.toCharArray();
            byte[] key = KeyStore.getInstance(certificate.keyStore().toFile(), password)
                    .getKey("server", password)
                    .getEncoded();
            Path keyFile = folder.write(
                    "server.key",
                    "-----BEGIN PRIVATE KEY-----\n" + Base64.getMimeEncoder().encodeToString(key)
                            + "\n-----END PRIVATE KEY-----\n");
            return """
                    tls { cert_file: "%s", key_file: "%s", timeout: 30 }
                    authorization { user: "%s", password: "%s", timeout: 30 }
                    """.formatted(certificate.pem(), keyFile, USER, PASSWORD);
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException("Could not read the key that keytool made.", e);
        }
    }

    private static String address(int port) {
        return Ports.HOST + ":" + port;
    }

    private static String executable() {
        String named = System.getenv().getOrDefault(OVERRIDE, "").strip();
        String folders = System.getenv().getOrDefault("PATH", "") + File.pathSeparator + "/usr/sbin";
        Stream<Path> candidates = named.isEmpty()
                ? Stream.of(folders.split(File.pathSeparator, -1)).map(each -> Path.of(each, "nats-server"))
                : Stream.of(Path.of(named));
        return candidates
                .filter(path -> Files.isRegularFile(path) && Files.isExecutable(path))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        "Found no %s. Install it (apt-get install nats-server, or brew install nats-server), or set %s to its full path."
                                .formatted(named.isEmpty() ? "nats-server" : named, OVERRIDE)))
                .toAbsolutePath()
                .toString();
    }
}
