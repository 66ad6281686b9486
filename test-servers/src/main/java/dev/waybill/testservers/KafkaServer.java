package dev.waybill.testservers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Kafka in KRaft mode, run from its Maven artifact. Each factory blocks until it is ready. Thread-safe. */
public final class KafkaServer implements TestServer {
    /** A {@linkplain #secured() secured} server's super user, known to PLAIN and to both kinds of SCRAM. */
    public static final String USER = "root";

    /** The password of {@link #USER}. */
    public static final String PASSWORD = "root-secret";

    private final Folder folder = new Folder("kafka");
    private final List<Node> nodes;
    private final List<Child> processes = new ArrayList<>();
    private final @Nullable Certificate certificate;

    private record Node(int id, int plainPort, int securePort, int controllerPort) {}

    private KafkaServer(int size, boolean secured, Tuning tuning) {
        nodes = IntStream.range(0, size)
                .mapToObj(id -> new Node(id, Ports.free(), Ports.free(), Ports.free()))
                .toList();
        try {
            certificate = secured ? Certificate.generate(folder) : null;
            for (Node node : nodes) {
                processes.add(new Child(command(node, tuning), folder.resolve("kafka-" + node.id() + ".log")));
            }
            restart();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** One node with no security, for tests. */
    public static KafkaServer start() {
        return start(Tuning.QUICK_START);
    }

    /** One node with no security. */
    public static KafkaServer start(Tuning tuning) {
        return new KafkaServer(1, false, tuning);
    }

    /** One node that takes SASL over TLS, and allows users other than {@link #USER} only what an ACL grants. */
    public static KafkaServer secured() {
        return new KafkaServer(1, true, Tuning.QUICK_START);
    }

    /** Three nodes with the ids 0 to 2. Their default replication factor is 1, as Kafka ships it. */
    public static KafkaServer cluster() {
        return new KafkaServer(3, false, Tuning.QUICK_START);
    }

    @Override
    public String url() {
        return certificate == null
                ? "kafka://" + bootstrapServers()
                : "kafka+ssl://%s:%s@%s:%d?caFile=%s".formatted(USER, PASSWORD, Ports.HOST, securePort(), caFile());
    }

    /** Where a plain client connects, with every right and no credentials, also on a secured server. */
    public String bootstrapServers() {
        return eachNode(node -> Ports.HOST + ":" + node.plainPort());
    }

    /** A secured server's port for SASL over TLS. */
    public int securePort() {
        return nodes.get(0).securePort();
    }

    /** A secured server's certificate as PEM. It is valid for {@link Ports#HOST}, and not for {@code localhost}. */
    public Path caFile() {
        return requireNonNull(certificate, "This server is not secured.").pem();
    }

    /** What the first node has logged: warnings, errors, and each request that an ACL denied. */
    public String log() {
        try {
            return Files.readString(folder.resolve("kafka-0.log"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The file in which the first node keeps a partition's first batches. */
    public Path firstSegment(String topic, int partition) {
        return folder.resolve("data-0/" + topic + "-" + partition + "/" + "0".repeat(20) + ".log");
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
        processes.forEach(Child::start); // None is ready before a majority runs.
        processes.forEach(process -> process.awaitOutput(KafkaNode.READY));
    }

    @Override
    public void close() {
        kill();
        folder.close();
    }

    private List<String> command(Node node, Tuning tuning) {
        List<String> command = new ArrayList<>(List.of(Child.jdkTool("java"), "-cp", classPath(), "-XX:-UsePerfData"));
        command.addAll(
                switch (tuning) {
                    case QUICK_START -> List.of("-Xms128m", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
                    case FULL_SPEED -> List.of("-Xms1g", "-Xmx1g");
                });
        command.add("-Djava.io.tmpdir=" + folder.resolve(""));
        command.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
        command.add("-Dorg.slf4j.simpleLogger.log.kafka.authorizer.logger=info");
        command.add(KafkaServer.class.getPackageName() + ".KafkaNode"); // The class cannot be loaded here.
        command.add(folder.write("kafka-" + node.id() + ".properties", properties(node))
                .toString());
        if (certificate != null) {
            for (String mechanism : List.of("SCRAM-SHA-256", "SCRAM-SHA-512")) {
                command.add("--add-scram=%s=[name=%s,password=%s]".formatted(mechanism, USER, PASSWORD));
            }
        }
        return command;
    }

    private String properties(Node node) {
        String listeners = "PLAINTEXT://%1$s:%2$d,CONTROLLER://%1$s:%3$d"
                .formatted(Ports.HOST, node.plainPort(), node.controllerPort());
        if (certificate != null) {
            listeners += ",SASL_SSL://" + Ports.HOST + ":" + node.securePort();
        }
        // A killed node may register again only when its session has run out, so that is short.
        return """
                process.roles=broker,controller
                node.id=%d
                log.dirs=%s
                listeners=%s
                listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL
                controller.listener.names=CONTROLLER
                controller.quorum.voters=%s
                broker.heartbeat.interval.ms=200
                broker.session.timeout.ms=3000
                offsets.topic.num.partitions=1
                offsets.topic.replication.factor=%5$d
                transaction.state.log.num.partitions=1
                transaction.state.log.replication.factor=%5$d
                transaction.state.log.min.isr=1
                transaction.abort.timed.out.transaction.cleanup.interval.ms=250
                group.initial.rebalance.delay.ms=0
                group.min.session.timeout.ms=1000
                group.consumer.min.heartbeat.interval.ms=200
                group.consumer.heartbeat.interval.ms=200
                group.consumer.min.session.timeout.ms=1000
                group.consumer.session.timeout.ms=10000
                log.cleaner.backoff.ms=1000
                log.cleaner.dedupe.buffer.size=4194304
                log.index.size.max.bytes=1048576
                """.formatted(
                                node.id(),
                                folder.resolve("data-" + node.id()),
                                listeners,
                                eachNode(voter -> voter.id() + "@" + Ports.HOST + ":" + voter.controllerPort()),
                                nodes.size())
                + (certificate == null ? "" : security(certificate));
    }

    private static String security(Certificate certificate) {
        return """
                ssl.keystore.type=PKCS12
                ssl.keystore.location=%s
                ssl.keystore.password=%s
                sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
                listener.name.sasl_ssl.plain.sasl.jaas.config=%3$s.plain.PlainLoginModule required user_%4$s="%5$s";
                listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config=%3$s.scram.ScramLoginModule required;
                listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=%3$s.scram.ScramLoginModule required;
                authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
                super.users=User:ANONYMOUS;User:%4$s
                """.formatted(
                certificate.keyStore(), Certificate.PASSWORD, "org.apache.kafka.common.security", USER, PASSWORD);
    }

    private String eachNode(Function<Node, String> text) {
        return nodes.stream().map(text).collect(joining(","));
    }

    /** This module, and the server's jars as the build listed them. */
    private static String classPath() {
        try (InputStream jars = KafkaServer.class.getResourceAsStream("kafka.classpath")) {
            Path module = Path.of(KafkaServer.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
            requireNonNull(jars, "kafka.classpath is missing. Build test-servers with Maven.");
            return module + File.pathSeparator + new String(jars.readAllBytes(), UTF_8);
        } catch (IOException | URISyntaxException e) {
            throw new IllegalStateException("Could not work out Kafka's class path.", e);
        }
    }
}
