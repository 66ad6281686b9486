package dev.waybill.testservers;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Redis, or whatever the environment variable {@code WAYBILL_REDIS_SERVER} names, with an append-only file. Each
 * factory blocks until it is ready. Thread-safe.
 */
public final class RedisServer implements TestServer {
    /** A {@linkplain #secured secured} server's user with every right, on the sentinels too. */
    public static final String USER = "root";

    /** The password of {@link #USER}. */
    public static final String PASSWORD = "root-secret";

    /** The name under which the sentinels know the primary. */
    public static final String PRIMARY = "main";

    private static final int SHARDS = 3;
    private static final int SENTINELS = 3;
    private static final int SLOTS = 16_384;
    private static final Pattern NODE_ID = Pattern.compile("[0-9a-f]{40}");

    private final Folder folder = new Folder("redis");
    private final Shape shape;
    private final @Nullable Certificate certificate;
    private final List<RedisNode> nodes = new ArrayList<>();
    private final List<RedisNode> sentinels = new ArrayList<>();

    /** How the nodes are arranged. */
    public enum Shape {
        /** One node. */
        STANDALONE,
        /** A primary, a replica and three sentinels. */
        SENTINEL,
        /** Three primaries with a replica each. */
        CLUSTER
    }

    private RedisServer(Shape shape, boolean secured, Tuning tuning, String... extra) {
        this.shape = shape;
        try {
            certificate = secured ? Certificate.generate(folder) : null;
            String security = certificate == null ? "" : security(certificate);
            String settings = security + storage(tuning, secured) + String.join("\n", extra) + "\n";
            switch (shape) {
                case STANDALONE -> launch(nodes, settings);
                case SENTINEL -> formSentinels(settings, security);
                case CLUSTER -> formCluster(settings);
            }
            awaitService();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** One node with no security. */
    public static RedisServer start(Tuning tuning) {
        return new RedisServer(Shape.STANDALONE, false, tuning);
    }

    /** Nodes with no security, for tests. Each data node gets the settings, which are lines of redis.conf. */
    public static RedisServer start(Shape shape, String... settings) {
        return new RedisServer(shape, false, Tuning.QUICK_START, settings);
    }

    /** Nodes that take TLS, and no user but {@link #USER} and those that the settings add. */
    public static RedisServer secured(Shape shape, String... settings) {
        return new RedisServer(shape, true, Tuning.QUICK_START, settings);
    }

    @Override
    public String url() {
        return url(USER, PASSWORD);
    }

    /** The URL for one user of a secured server. */
    public String url(String user, String password) {
        String hosts = (shape == Shape.SENTINEL ? sentinels : nodes)
                .stream().map(node -> Ports.HOST + ":" + node.port).collect(joining(","));
        String form = switch (shape) {
            case STANDALONE -> "://%s" + hosts;
            case SENTINEL -> "+sentinel://%s" + hosts + "/" + PRIMARY;
            case CLUSTER -> "+cluster://%s" + hosts;
        };
        if (certificate == null) {
            return "redis" + form.formatted("");
        }
        return "rediss" + form.formatted(user + ":" + password + "@") + "?caFile=" + caFile()
                + (shape == Shape.SENTINEL ? "&sentinelUser=" + USER + "&sentinelPassword=" + PASSWORD : "");
    }

    /** Each data node's port without TLS. The nodes that started as primaries come first. */
    public List<Integer> plainPorts() {
        return nodes.stream().map(node -> node.plainPort).toList();
    }

    /** Each sentinel's port without TLS. */
    public List<Integer> sentinelPorts() {
        return sentinels.stream().map(node -> node.plainPort).toList();
    }

    /** A secured server's certificate as PEM. It is valid for {@link Ports#HOST}, and not for {@code localhost}. */
    public Path caFile() {
        return requireNonNull(certificate, "This server is not secured.").pem();
    }

    @Override
    public void kill() {
        everyNode().forEach(RedisNode::kill);
    }

    /** Ends the data node or sentinel that has this plain port with SIGKILL. */
    public void kill(int plainPort) {
        everyNode().filter(node -> node.plainPort == plainPort).forEach(RedisNode::kill);
    }

    @Override
    public void restart() {
        kill();
        for (List<RedisNode> tier : List.of(nodes, sentinels)) {
            tier.forEach(RedisNode::start);
            tier.forEach(RedisNode::awaitReady);
        }
        awaitService();
    }

    @Override
    public void close() {
        kill();
        folder.close();
    }

    private Stream<RedisNode> everyNode() {
        return Stream.concat(sentinels.stream(), nodes.stream());
    }

    private RedisNode launch(List<RedisNode> tier, String settings) {
        RedisNode node = new RedisNode(folder, certificate != null, tier == sentinels, settings);
        tier.add(node);
        node.start();
        node.awaitReady();
        return node;
    }

    private void formSentinels(String settings, String security) {
        RedisNode primary = launch(nodes, settings);
        awaitInStep(launch(nodes, settings + "replicaof " + Ports.HOST + " " + primary.port + "\n"));
        String watching = """
                sentinel monitor %1$s %2$s %3$d 2
                sentinel down-after-milliseconds %1$s 3000
                sentinel failover-timeout %1$s 5000
                """.formatted(PRIMARY, Ports.HOST, primary.port);
        String logins = certificate == null ? "" : """
                sentinel auth-user %1$s %2$s
                sentinel auth-pass %1$s %3$s
                sentinel sentinel-user %2$s
                sentinel sentinel-pass %3$s
                """.formatted(PRIMARY, USER, PASSWORD);
        for (int i = 0; i < SENTINELS; i++) {
            launch(sentinels, security + watching + logins);
        }
    }

    private void formCluster(String settings) {
        for (int i = 0; i < 2 * SHARDS; i++) {
            int bus = Ports.free();
            RedisNode node =
                    launch(nodes, settings + """
                    cluster-enabled yes
                    cluster-port %d
                    cluster-announce-ip %s
                    cluster-node-timeout 3000
                    tls-cluster %s
                    """.formatted(bus, Ports.HOST, certificate == null ? "no" : "yes"));
            node.ask("CLUSTER SET-CONFIG-EPOCH " + (i + 1));
            if (i < SHARDS) {
                node.ask("CLUSTER ADDSLOTSRANGE %d %d".formatted(i * SLOTS / SHARDS, (i + 1) * SLOTS / SHARDS - 1));
            }
            nodes.subList(0, i)
                    .forEach(earlier -> earlier.ask("CLUSTER MEET %s %d %d".formatted(Ports.HOST, node.port, bus)));
        }
        for (int i = 0; i < SHARDS; i++) {
            String primary = NODE_ID.matcher(nodes.get(i).ask("CLUSTER MYID"))
                    .results()
                    .findFirst()
                    .orElseThrow()
                    .group();
            nodes.get(SHARDS + i).await("CLUSTER REPLICATE " + primary, reply -> !reply.contains("-ERR"));
        }
        nodes.subList(SHARDS, 2 * SHARDS).forEach(RedisServer::awaitInStep);
    }

    private static void awaitInStep(RedisNode replica) {
        replica.await("INFO replication", reply -> reply.contains("master_link_status:up"));
    }

    private void awaitService() {
        sentinels.forEach(
                sentinel -> sentinel.await("INFO sentinel", reply -> reply.contains("sentinels=" + SENTINELS)));
        if (shape == Shape.CLUSTER) {
            nodes.forEach(node -> node.await("CLUSTER INFO", reply -> reply.contains("cluster_state:ok")));
        }
    }

    /** With everysec, a slow disk puts off writing what has been confirmed, and a kill would then lose it. */
    private static String storage(Tuning tuning, boolean secured) {
        return """
                save ""
                appendonly yes
                appendfsync %s
                repl-diskless-sync-delay 0
                """.formatted(tuning == Tuning.FULL_SPEED ? "everysec" : "no")
                + (secured ? "masteruser " + USER + "\nmasterauth " + PASSWORD + "\n" : "");
    }

    private String security(Certificate certificate) {
        char[] password = Certificate.PASSWORD.toCharArray();
        byte[] key;
        try {
            key = KeyStore.getInstance(certificate.keyStore().toFile(), password)
                    .getKey("server", password)
                    .getEncoded();
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException("Could not read the key that keytool made.", e);
        }
        Path keyFile = folder.write(
                "server.key",
                "-----BEGIN PRIVATE KEY-----\n" + Base64.getMimeEncoder().encodeToString(key)
                        + "\n-----END PRIVATE KEY-----\n");
        // The default user cannot log in but keeps its rights, by which the append-only file's transactions are loaded.
        return """
                tls-cert-file "%1$s"
                tls-ca-cert-file "%1$s"
                tls-key-file "%2$s"
                tls-auth-clients no
                tls-replication yes
                user default off ~* &* +@all
                user %3$s on >%4$s ~* &* +@all
                """.formatted(certificate.pem(), keyFile, USER, PASSWORD);
    }
}
