package dev.waybill.testservers;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.common.utils.Time;

/** The main class of one Kafka process. It formats and serves in one JVM, which saves starting a second. */
final class KafkaNode {
    static final String READY = "The node is ready.";

    private static final String CLUSTER_ID = "d2F5YmlsbC10ZXN0LWlkcw";

    private KafkaNode() {}

    /** Takes the properties file, then any further arguments for formatting the storage. */
    public static void main(String[] args) throws IOException {
        // Kafka's threads would keep a node alive that failed to start.
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace(System.err);
            Runtime.getRuntime().halt(1);
        });
        StorageTool.execute(
                Stream.concat(
                                Stream.of("format", "--ignore-formatted", "--cluster-id", CLUSTER_ID, "--config"),
                                Stream.of(args))
                        .toArray(String[]::new),
                System.out);
        Properties properties = new Properties();
        try (Reader file = Files.newBufferedReader(Path.of(args[0]))) {
            properties.load(file);
        }
        KafkaRaftServer server = new KafkaRaftServer(KafkaConfig.fromProps(properties, false), Time.SYSTEM);
        server.startup();
        System.out.println(READY);
        server.awaitShutdown();
    }
}
