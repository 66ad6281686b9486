package dev.waybill.redis;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.redis.Deployment.Mode;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.internal.HostAndPort;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import io.lettuce.core.resource.ClientResources;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Owns Lettuce and its threads, opens links and keeps watch over them. Thread-safe. */
final class Dialer implements AutoCloseable {
    private static final int OLDEST_MAJOR_VERSION = 7;
    private static final Duration CLOSING = Duration.ofSeconds(1);

    private final ClientSettings settings;
    private final ClientResources resources = ClientResources.create();
    private final RedisClient client = RedisClient.create(resources);
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private final Runnable doubtAddresses;
    private @Nullable AbstractRedisClient lent;
    private volatile boolean closed;

    Dialer(ClientSettings settings, Runnable doubtAddresses) {
        this.settings = settings;
        this.doubtAddresses = doubtAddresses;
        client.setOptions(settings.options);
        long patience = Math.max(2, settings.timeout.toSeconds());
        every(1000, () -> {
            links.forEach(link -> link.beat(patience));
            links.removeIf(link -> link.gone.isDone());
        });
    }

    /** Runs a task that does not block, until closing. */
    void every(long millis, Runnable task) {
        var unused = resources.eventExecutorGroup().scheduleWithFixedDelay(task, millis, millis, MILLISECONDS);
    }

    /** A link to a node that takes writes. */
    CompletableFuture<Link> primary(HostAndPort address) {
        Mode mode = settings.deployment.mode() == Mode.CLUSTER ? Mode.CLUSTER : Mode.STANDALONE;
        return open(address, settings.node(address), mode, true);
    }

    /** A link to a sentinel, or to any node of a cluster. */
    CompletableFuture<Link> informant(HostAndPort address) {
        Mode mode = settings.deployment.mode();
        RedisURI uri = mode == Mode.SENTINEL ? settings.sentinel(address) : settings.node(address);
        return open(address, uri, mode, false);
    }

    /** A link that has been made to subscribe. */
    CompletableFuture<Link> subscriber(
            HostAndPort address,
            BiFunction<Link, StatefulRedisPubSubConnection<byte[], byte[]>, CompletableFuture<?>> subscribe) {
        return connect(
                address, () -> client.connectPubSubAsync(ByteArrayCodec.INSTANCE, settings.node(address)), subscribe);
    }

    private CompletableFuture<Link> open(HostAndPort address, RedisURI uri, Mode mode, boolean primary) {
        return connect(
                address,
                () -> client.connectAsync(ByteArrayCodec.INSTANCE, uri),
                (link, connection) ->
                        link.call(CommandType.HELLO).thenAccept(hello -> check(link, hello.map(), mode, primary)));
    }

    /** Connects and prepares a link, which is closed again if that fails. */
    private <C extends StatefulRedisConnection<byte[], byte[]>> CompletableFuture<Link> connect(
            HostAndPort address,
            Supplier<CompletionStage<C>> connecting,
            BiFunction<Link, C, CompletableFuture<?>> prepare) {
        if (closed) {
            return CompletableFuture.failedFuture(closedFault());
        }
        return connecting
                .get()
                .toCompletableFuture()
                .thenCompose(connection -> {
                    Link link = new Link(
                            address, connection, doubtAddresses, () -> hangUp(other -> other.address.equals(address)));
                    links.add(link);
                    return prepare.apply(link, connection)
                            .thenApply(prepared -> link)
                            .whenComplete((same, failure) -> {
                                if (failure != null) {
                                    link.close();
                                }
                            });
                })
                .exceptionally(failure -> {
                    doubtAddresses.run();
                    throw Faults.ofClient(address, failure);
                });
    }

    private static void check(Link link, Map<String, Reply> hello, Mode expected, boolean primary) {
        String version = requireNonNull(hello.get("version")).text();
        if (Integer.parseInt(version.split("\\.", 2)[0]) < OLDEST_MAJOR_VERSION) {
            throw Faults.at(link.address, Fault.REFUSED, "is version " + version + ". Waybill needs 7.0 or later.");
        }
        Mode mode = Mode.valueOf(requireNonNull(hello.get("mode")).text().toUpperCase(Locale.ROOT));
        if (mode != expected) {
            throw Faults.at(
                    link.address,
                    Fault.REFUSED,
                    "runs in %s mode. Write its URL like %s."
                            .formatted(mode.name().toLowerCase(Locale.ROOT), mode.example));
        }
        if (primary && !requireNonNull(hello.get("role")).text().equals("master")) {
            throw Faults.at(link.address, Fault.UNAVAILABLE, "is a replica. Waybill needs the primary.");
        }
    }

    /** Closes the links that match. */
    void hangUp(Predicate<Link> which) {
        links.stream().filter(which).forEach(Link::close);
    }

    /** A client for the application, on the same threads, which reconnects as Lettuce's usually do. */
    synchronized AbstractRedisClient lend() {
        if (closed) {
            throw closedFault();
        }
        if (lent == null) {
            Deployment deployment = settings.deployment;
            lent = switch (deployment.mode()) {
                case STANDALONE -> lend(settings.node(deployment.hosts().get(0)));
                case SENTINEL -> lend(sentinelUri(deployment));
                case CLUSTER ->
                    lend(deployment.hosts().stream().map(settings::node).toList());
            };
        }
        return lent;
    }

    private RedisURI sentinelUri(Deployment deployment) {
        RedisURI uri = settings.node(deployment.hosts().get(0));
        uri.setSentinelMasterId(deployment.primary());
        deployment.hosts().forEach(host -> uri.getSentinels().add(settings.sentinel(host)));
        return uri;
    }

    private RedisClient lend(RedisURI uri) {
        RedisClient plain = RedisClient.create(resources, uri);
        plain.setOptions(settings.options.mutate().autoReconnect(true).build());
        return plain;
    }

    private RedisClusterClient lend(List<RedisURI> seeds) {
        RedisClusterClient cluster = RedisClusterClient.create(resources, seeds);
        cluster.setOptions(ClusterClientOptions.builder(settings.options)
                .autoReconnect(true)
                .build());
        return cluster;
    }

    boolean isClosed() {
        return closed;
    }

    static TransportException closedFault() {
        return new TransportException(Fault.UNAVAILABLE, "the connection to Redis has been closed.");
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        Deadline deadline = Deadline.after(CLOSING);
        hangUp(link -> true);
        links.forEach(link -> deadline.await(link.gone)); // Lettuce would close them again, with a warning for each.
        if (lent != null) {
            deadline.await(lent.shutdownAsync(0, CLOSING.toMillis(), MILLISECONDS));
        }
        deadline.await(client.shutdownAsync(0, CLOSING.toMillis(), MILLISECONDS));
        resources
                .shutdown(0, CLOSING.toMillis(), MILLISECONDS)
                .awaitUninterruptibly(deadline.left().toMillis());
    }
}
