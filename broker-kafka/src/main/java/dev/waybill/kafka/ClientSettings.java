package dev.waybill.kafka;

import static java.util.Objects.requireNonNull;

import dev.waybill.Compression;
import dev.waybill.ConfigurationException;
import dev.waybill.Window;
import dev.waybill.kafka.KafkaCustomizer.Client;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.clients.consumer.RoundRobinAssignor;
import org.apache.kafka.clients.consumer.StickyAssignor;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The settings of every client that one transport opens: Waybill's defaults, under the user's overrides. */
final class ClientSettings {
    static final String ASSIGNOR = "assignor";
    static final String GROUP_PROTOCOL = "groupProtocol";
    static final String REPLICATION_FACTOR = "replicationFactor";
    static final String COMPRESSION = "compression";
    static final String PARTITIONER = "partitioner";
    static final String TRANSACTIONAL_ID = "transactionalId";

    static final int BATCH_BYTES = 256 * 1024;

    /** See {@link Pacer}. */
    private static final int LINGER_MS = 0;

    /** The most that managed Kafkas commonly let a topic take. */
    private static final int MAX_REQUEST_BYTES = 8 * 1024 * 1024;
    /** A send blocks only while its topic is missing from the producer's metadata. */
    private static final int MAX_BLOCK_MS = 1000;

    /** A transaction is open only while it is written. One that a crash leaves open holds up readers for this long. */
    private static final int TRANSACTION_TIMEOUT_MS = 10_000;
    /** Each transaction may have to wait a moment for the markers of the one before. */
    private static final int TRANSACTION_RETRY_MS = 10;

    static final int MAX_POLL_RECORDS = 1000;
    private static final int PARTITION_FETCH_BYTES = 1024 * 1024;
    private static final int LEAST_PARTITION_FETCH_BYTES = BATCH_BYTES;
    /** One poll, and one fetch, is at most this part of the window. */
    private static final int WINDOW_PARTS = 4;
    /** A resumed partition, and closing, wait this long behind an idle fetch. */
    private static final int FETCH_WAIT_MS = 200;

    private static final int SESSION_MS = 10_000;
    /** Members learn of a rebalance from their heartbeats, so this sets the pace of a handover. */
    private static final int HEARTBEAT_MS = 200;

    /** For both heartbeats and fetches of a delay's reader, of which an instance may have many, mostly idle. */
    private static final int QUIET_MS = 500;

    private static final int MAX_POLL_INTERVAL_MS = 300_000;
    /** Each client logs each failed attempt to connect. */
    private static final int RECONNECT_MS = 250;

    private static final int MAX_RECONNECT_MS = 3000;
    private static final Pattern HAS_PORT = Pattern.compile(".*:\\d+");
    private static final Pattern CLIENT_ID = Pattern.compile(".*-\\d+@([^@]+)");

    private static final AtomicInteger clients = new AtomicInteger();

    private final TransportSettings url;
    private final Map<Client, Map<String, Object>> overrides;
    private final Map<String, Object> membership;
    private final boolean classic;
    private final Optional<Integer> replicationFactor;
    private final Compression compression;
    private final Partitioner partitioner;
    private final Optional<String> transactionalId;

    enum GroupProtocol {
        CLASSIC,
        CONSUMER
    }

    enum Assignor {
        COOPERATIVE_STICKY,
        STICKY,
        RANGE,
        ROUND_ROBIN
    }

    /** Throws {@link ConfigurationException} if a setting is wrong. */
    ClientSettings(TransportSettings url) {
        if (url.hosts().isEmpty() || !url.path().isEmpty()) {
            throw new ConfigurationException("A Kafka URL has hosts and no path, as in kafka://host1:9092,host2:9092.");
        }
        this.url = url;
        overrides = Overrides.of(url);
        replicationFactor = url.number(REPLICATION_FACTOR, 1, Short.MAX_VALUE).stream()
                .mapToObj(Math::toIntExact)
                .findAny();
        compression = url.choice(COMPRESSION, Compression.class).orElse(Compression.NONE);
        partitioner = url.choice(PARTITIONER, Partitioner.class).orElse(Partitioner.MURMUR2);
        transactionalId = url.text(TRANSACTIONAL_ID).map(String::strip);
        if (transactionalId.filter(String::isEmpty).isPresent()) {
            throw new ConfigurationException("The option transactionalId is empty. Give it a value, or leave it out.");
        }
        classic =
                url.choice(GROUP_PROTOCOL, GroupProtocol.class).orElse(GroupProtocol.CLASSIC) == GroupProtocol.CLASSIC;
        Optional<Assignor> assignor = url.choice(ASSIGNOR, Assignor.class);
        membership =
                classic ? classicMembership(assignor.orElse(Assignor.COOPERATIVE_STICKY)) : serverMembership(assignor);

        Set<String> foreign = classic
                ? Set.of("group.remote.assignor")
                : Set.of("session.timeout.ms", "heartbeat.interval.ms", "partition.assignment.strategy");
        for (String name : requireNonNull(overrides.get(Client.CONSUMER)).keySet()) {
            if (foreign.contains(name)) {
                throw new ConfigurationException(
                        "Kafka's setting %s needs groupProtocol=%s.".formatted(name, classic ? "consumer" : "classic"));
            }
        }
        long linger = number(Client.PRODUCER, "linger.ms", LINGER_MS);
        if (linger + number(Client.PRODUCER, "request.timeout.ms", 1) > millis(url.sendTimeout())) {
            throw new ConfigurationException(
                    "Kafka's linger.ms and request.timeout.ms add up to more than the send timeout of %s. Raise sendTimeout."
                            .formatted(Text.of(url.sendTimeout())));
        }
    }

    /** The bootstrap hosts, each with a port. */
    String hosts() {
        return url.hosts().stream()
                .map(host -> HAS_PORT.matcher(host).matches() ? host : host + ":9092")
                .distinct()
                .collect(Collectors.joining(","));
    }

    /** The instance's name. */
    String name() {
        return url.name();
    }

    Optional<Integer> replicationFactor() {
        return replicationFactor;
    }

    /** For a parcel that names none. */
    Compression compression() {
        return compression;
    }

    Partitioner partitioner() {
        return partitioner;
    }

    Optional<String> transactionalId() {
        return transactionalId;
    }

    int transactionTimeoutMs() {
        return (int) number(Client.PRODUCER, "transaction.timeout.ms", TRANSACTION_TIMEOUT_MS);
    }

    /** Makes the adapter's own threads. */
    ThreadFactory threads(String purpose) {
        return task -> {
            Thread thread = new Thread(task, "waybill-" + url.name() + "-kafka-" + purpose);
            thread.setDaemon(true);
            return thread;
        };
    }

    /** What the client with that id is for, if it is one of Waybill's: for a receiver, its topic. */
    static Optional<String> purposeOf(String clientId) {
        return Optional.of(CLIENT_ID.matcher(clientId)).filter(Matcher::matches).map(match -> match.group(1));
    }

    Duration sendTimeout() {
        return url.sendTimeout();
    }

    Duration connectTimeout() {
        return url.connectTimeout();
    }

    /** The largest batch that a producer sends. */
    int maxRequestBytes() {
        return (int) number(Client.PRODUCER, "max.request.size", MAX_REQUEST_BYTES);
    }

    /** How long a member may hold up a rebalance, with time left to commit before it is evicted. */
    Duration revokePatience() {
        return Duration.ofMillis(number(Client.CONSUMER, "max.poll.interval.ms", MAX_POLL_INTERVAL_MS) * 9 / 10);
    }

    /** How long a healthy member may go without an answer to a heartbeat. */
    Duration longestSilence() {
        // Under the consumer protocol the broker sets the interval, to 5 s unless told otherwise.
        long interval = classic ? number(Client.CONSUMER, "heartbeat.interval.ms", HEARTBEAT_MS) : 5000;
        return Duration.ofMillis(2 * interval + 2500);
    }

    Map<String, Object> admin() {
        return complete(
                Client.ADMIN,
                "admin",
                Map.of(
                        "default.api.timeout.ms", millis(connectTimeout()),
                        "request.timeout.ms", millis(connectTimeout()),
                        "retry.backoff.ms", 25));
    }

    /** The size of batches for a topic that takes them up to that size. */
    int batchBytes(int topicLimit) {
        return (int) Math.min(number(Client.PRODUCER, "batch.size", BATCH_BYTES), topicLimit);
    }

    /**
     * For a sender to a topic with that many partitions, which takes batches up to that size.
     *
     * @param holdsWindow whether it has room for the whole send window; otherwise a send blocks until there is room
     */
    Map<String, Object> producer(
            String topic, int partitions, int topicLimit, Compression compression, boolean holdsWindow) {
        int batch = batchBytes(topicLimit);
        Map<String, Object> settings = producerDefaults(compression);
        // A batch may be half empty, and each partition has one filling and one in flight. It is allocated on demand.
        long window = holdsWindow ? Math.min(url.sendWindow().bytes(), Long.MAX_VALUE / 4) : 0;
        settings.put("buffer.memory", 3 * window + 2L * batch * partitions + maxRequestBytes());
        settings.put(
                "max.block.ms", Math.min(holdsWindow ? MAX_BLOCK_MS : Integer.MAX_VALUE, millis(url.sendTimeout())));
        // A producer that forgets its metadata, when idle or in an outage, blocks in send. One that cannot find the
        // cluster again times out, and is replaced.
        settings.put("metadata.max.idle.ms", Duration.ofDays(36_500).toMillis());
        settings.put("metadata.recovery.strategy", "none");
        settings.put("metadata.max.age.ms", 60_000);
        Map<String, Object> complete = complete(Client.PRODUCER, topic, settings);
        complete.put("batch.size", batch);
        return complete;
    }

    /** For transactions on any topics, which take batches up to that size. */
    Map<String, Object> transactionalProducer(String id, int timeoutMs, int topicLimit, Compression compression) {
        Map<String, Object> settings = producer("transactions", 1, topicLimit, compression, true);
        settings.put("transactional.id", id);
        settings.put("transaction.timeout.ms", timeoutMs);
        settings.putIfAbsent("retry.backoff.ms", TRANSACTION_RETRY_MS);
        return settings;
    }

    /** For the application's own use, on any topic. */
    Map<String, Object> lentProducer() {
        return complete(Client.PRODUCER, "application", producerDefaults(compression));
    }

    private Map<String, Object> producerDefaults(Compression compression) {
        long timeout = millis(url.sendTimeout());
        long linger = number(Client.PRODUCER, "linger.ms", LINGER_MS);
        Map<String, Object> settings = new HashMap<>();
        settings.put("key.serializer", ByteArraySerializer.class);
        settings.put("value.serializer", ByteArraySerializer.class);
        settings.put("compression.type", compression.name().toLowerCase(Locale.ROOT));
        settings.put("acks", "all");
        settings.put("enable.idempotence", true);
        // A broker takes any sequence number from a producer that is new to a partition, so a second request in
        // flight could be stored after the first was refused. It serves a connection's requests one by one anyway.
        settings.put("max.in.flight.requests.per.connection", 1);
        settings.put("delivery.timeout.ms", (int) timeout);
        settings.put("request.timeout.ms", (int) Math.max(1, (timeout - linger) / 2));
        settings.put("linger.ms", linger);
        settings.put("max.request.size", MAX_REQUEST_BYTES);
        return settings;
    }

    /** For a consumer of a topic with that many partitions. */
    Map<String, Object> consumer(String purpose, int partitions, ReceiverSpec spec) {
        String group = spec.group();
        Window window = spec.window();
        boolean quiet =
                spec.topic().kind() == Kind.REDELIVERIES && spec.topic().name().equals(group);
        int fetchBytes = (int) Math.max(1, Math.min(window.bytes() / WINDOW_PARTS, 1 << 26));
        int share = Math.max(LEAST_PARTITION_FETCH_BYTES, Math.min(fetchBytes / partitions, PARTITION_FETCH_BYTES));
        Map<String, Object> settings = new HashMap<>();
        settings.put("key.deserializer", ByteArrayDeserializer.class);
        settings.put("value.deserializer", ByteArrayDeserializer.class);
        settings.put("enable.auto.commit", false);
        settings.put("isolation.level", "read_committed");
        settings.put("auto.offset.reset", "none");
        settings.put("allow.auto.create.topics", false);
        settings.put("default.api.timeout.ms", millis(connectTimeout()));
        settings.put("max.poll.records", Math.max(1, Math.min(window.messages() / WINDOW_PARTS, MAX_POLL_RECORDS)));
        settings.put("fetch.max.bytes", fetchBytes);
        settings.put("max.partition.fetch.bytes", Math.min(share, fetchBytes));
        settings.put("fetch.max.wait.ms", quiet ? QUIET_MS : FETCH_WAIT_MS);
        settings.put("metadata.max.age.ms", 5000); // How soon a group takes up added partitions.
        if (group != null) {
            settings.put("group.id", group);
            settings.put("max.poll.interval.ms", MAX_POLL_INTERVAL_MS);
            settings.putAll(membership);
            if (quiet) {
                settings.replace("heartbeat.interval.ms", QUIET_MS);
            }
        }
        Map<String, Object> complete = complete(Client.CONSUMER, purpose, settings);
        if (group == null) {
            complete.remove("group.remote.assignor");
        }
        return complete;
    }

    private static Map<String, Object> classicMembership(Assignor assignor) {
        Class<?> strategy = switch (assignor) {
            case COOPERATIVE_STICKY -> CooperativeStickyAssignor.class;
            case STICKY -> StickyAssignor.class;
            case RANGE -> RangeAssignor.class;
            case ROUND_ROBIN -> RoundRobinAssignor.class;
        };
        return Map.of(
                "group.protocol",
                "classic",
                "partition.assignment.strategy",
                strategy.getName(),
                "session.timeout.ms",
                SESSION_MS,
                "heartbeat.interval.ms",
                HEARTBEAT_MS);
    }

    private static Map<String, Object> serverMembership(Optional<Assignor> assignor) {
        Map<String, Object> settings = new HashMap<>(Map.of("group.protocol", "consumer"));
        assignor.ifPresent(chosen -> settings.put(
                "group.remote.assignor",
                switch (chosen) {
                    case COOPERATIVE_STICKY, STICKY -> "uniform";
                    case RANGE -> "range";
                    case ROUND_ROBIN ->
                        throw new ConfigurationException(
                                "Kafka has no round-robin assignor under groupProtocol=consumer. Use sticky or range.");
                }));
        return settings;
    }

    private Map<String, Object> complete(Client client, String purpose, Map<String, Object> defaults) {
        Map<String, Object> own = requireNonNull(overrides.get(client));
        Map<String, Object> settings = new HashMap<>(defaults);
        settings.put("bootstrap.servers", hosts());
        settings.put("reconnect.backoff.ms", RECONNECT_MS);
        settings.put("reconnect.backoff.max.ms", MAX_RECONNECT_MS);
        settings.put("enable.metrics.push", false);
        // Fixed socket buffers, of 64 and 128 KiB by default, turn off the system's own sizing.
        settings.put("receive.buffer.bytes", -1);
        settings.put("send.buffer.bytes", -1);
        settings.putAll(Security.settings(url, own));
        settings.putAll(own);
        // Two clients with one id in a JVM collide in JMX.
        settings.put(
                "client.id",
                own.getOrDefault("client.id", url.name()) + "-" + clients.incrementAndGet() + "@" + purpose);
        return settings;
    }

    private long number(Client client, String name, long fallback) {
        Object value = requireNonNull(overrides.get(client)).get(name);
        return value == null ? fallback : Long.parseLong(value.toString().strip());
    }

    private static int millis(Duration duration) {
        return (int) Math.min(duration.toMillis(), Integer.MAX_VALUE);
    }
}
