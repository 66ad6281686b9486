package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.BrokerUnavailableException;
import dev.waybill.ConfigurationException;
import dev.waybill.DeduplicationStore;
import dev.waybill.MessageBroker;
import dev.waybill.spi.Text;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.async.RedisScriptingAsyncCommands;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;

/**
 * Remembers successes in Redis, for all instances and whichever broker carries the messages. Give it to
 * {@link dev.waybill.Deduplication#over}, and close it after the broker. Thread-safe.
 *
 * <p>A claim is a lease of 10 seconds, which is renewed for as long as the handler runs. So it lapses that soon after
 * its process has died or lost Redis. A call blocks for the connection's timeout at most, and throws
 * {@link BrokerUnavailableException} if Redis did not do it. A claim does so at once while the connection is down.
 */
public final class RedisDeduplicationStore implements DeduplicationStore, AutoCloseable {
    private static final String PREFIX = "waybill:dedup:";
    private static final String DONE = "done";
    private static final int RENEWALS_PER_LEASE = 4;
    private static final Duration LONGEST_RETENTION = Duration.ofDays(3_650);
    private static final Pattern REDIS_URL = Pattern.compile("(?i)\uFEFF?\\s*rediss?(\\+\\w+)?://");

    // Each may run twice, since Lettuce sends what is unanswered again when it reconnects.
    private static final String CLAIM =
            "return redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2], 'NX') and ARGV[1] or redis.call('GET', KEYS[1])";
    private static final String RENEW =
            "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end";
    private static final String RELEASE =
            "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end";
    private static final String RECORD = "redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])";

    private final Duration retention;
    private final Duration lease;
    private final Runnable afterClosing;
    private final StatefulConnection<String, String> connection;
    private final RedisScriptingAsyncCommands<String, String> redis;
    private final Set<Lease> held = ConcurrentHashMap.newKeySet();
    private final Future<?> renewing;

    RedisDeduplicationStore(AbstractRedisClient client, Duration retention, Duration lease, Runnable afterClosing) {
        if (retention.compareTo(Duration.ofMillis(1)) < 0 || retention.compareTo(LONGEST_RETENTION) > 0) {
            throw new ConfigurationException("The retention must be from 1 ms to 10 years, but is " + retention + ".");
        }
        this.retention = retention;
        this.lease = lease;
        this.afterClosing = afterClosing;
        if (client instanceof RedisClusterClient cluster) {
            StatefulRedisClusterConnection<String, String> opened = cluster.connect();
            connection = opened;
            redis = opened.async();
        } else {
            StatefulRedisConnection<String, String> opened = ((RedisClient) client).connect();
            connection = opened;
            redis = opened.async();
        }
        long period = lease.toMillis() / RENEWALS_PER_LEASE;
        renewing = client.getResources()
                .eventExecutorGroup()
                .scheduleWithFixedDelay(() -> held.forEach(Lease::renew), period, period, MILLISECONDS);
    }

    /**
     * Connects to a URL in any of the Redis broker's forms, with its options.
     *
     * @param retention how long a success is remembered
     */
    public static RedisDeduplicationStore connect(String url, Duration retention) {
        if (!REDIS_URL.matcher(url).lookingAt()) {
            throw new ConfigurationException("The deduplication store needs a Redis URL, such as redis://host:6379.");
        }
        MessageBroker lender = MessageBroker.connect(url);
        try {
            return new RedisDeduplicationStore(
                    lender.unwrap(AbstractRedisClient.class).orElseThrow(),
                    retention,
                    StreamReceiver.LEASE,
                    lender::close);
        } catch (RuntimeException e) {
            lender.close();
            throw e;
        }
    }

    /** Opens a connection of a client that was created with a URI, and that stays the application's to shut down. */
    public static RedisDeduplicationStore over(RedisClient client, Duration retention) {
        return new RedisDeduplicationStore(client, retention, StreamReceiver.LEASE, () -> {});
    }

    /** Opens a connection of a cluster's client, which stays the application's to shut down. */
    public static RedisDeduplicationStore over(RedisClusterClient client, Duration retention) {
        return new RedisDeduplicationStore(client, retention, StreamReceiver.LEASE, () -> {});
    }

    @Override
    public Claim claim(String key) throws InterruptedException {
        Lease mine = new Lease(PREFIX + key);
        // Lettuce would keep every attempt until it reconnects. What it keeps for granted claims is bounded by them.
        if (!connection.isOpen() || isNodeAway(mine.key)) {
            throw new BrokerUnavailableException(
                    "The deduplication store is not connected to Redis. Check that it runs.", null);
        }
        String holder;
        try {
            holder = await(mine.run(CLAIM, mine.token, lease));
        } catch (InterruptedException | RuntimeException e) {
            var unused = mine.run(RELEASE, mine.token, lease); // The claim may yet get through.
            throw e;
        }
        if (!holder.equals(mine.token)) {
            return holder.equals(DONE) ? Refused.DONE : Refused.RUNNING;
        }
        held.add(mine);
        return mine;
    }

    /** Disconnects. Claims that are still held then lapse. */
    @Override
    public void close() {
        if (renewing.cancel(false)) {
            connection.close();
            afterClosing.run();
        }
    }

    /** A cluster's connection counts as open while the one to a key's node is down. That one is made on first use. */
    private boolean isNodeAway(String key) {
        if (!(connection instanceof StatefulRedisClusterConnection<String, String> cluster)) {
            return false;
        }
        RedisClusterNode node = cluster.getPartitions().getPartitionBySlot(SlotHash.getSlot(key.getBytes(UTF_8)));
        try {
            return node == null
                    || cluster.getConnectionAsync(
                                    node.getUri().getHost(), node.getUri().getPort())
                            .handle((link, failure) -> failure != null || !link.isOpen())
                            .getNow(false);
        } catch (RedisException e) {
            return true; // The node has just left the cluster.
        }
    }

    private String await(CompletableFuture<String> reply) throws InterruptedException {
        try {
            return reply.get(connection.getTimeout().toMillis(), MILLISECONDS);
        } catch (ExecutionException e) {
            throw new BrokerUnavailableException(
                    "The deduplication store in Redis failed: " + Text.printable(String.valueOf(e.getCause())),
                    e.getCause());
        } catch (TimeoutException e) {
            throw new BrokerUnavailableException(
                    "The deduplication store in Redis did not answer within %s. Check that it runs."
                            .formatted(Text.of(connection.getTimeout())),
                    e);
        }
    }

    private final class Lease implements Granted {
        final String token = UUID.randomUUID().toString();
        private final String key;
        private Future<?> renewal = CompletableFuture.completedFuture(true);

        Lease(String key) {
            this.key = key;
        }

        /** It is a success even if the claim has lapsed. */
        @Override
        public void record() throws InterruptedException {
            held.remove(this);
            await(run(RECORD, DONE, retention));
        }

        @Override
        public void release() throws InterruptedException {
            held.remove(this);
            await(run(RELEASE, token, lease));
        }

        /** One at a time, so that they do not pile up during an outage. */
        void renew() {
            if (renewal.isDone()) {
                renewal = run(RENEW, token, lease);
            }
        }

        CompletableFuture<String> run(String script, String value, Duration life) {
            try {
                return redis.<String>eval(
                                script,
                                ScriptOutputType.VALUE,
                                new String[] {key},
                                value,
                                Long.toString(life.toMillis()))
                        .toCompletableFuture();
            } catch (RedisException e) {
                return CompletableFuture.failedFuture(e); // A cluster's connection throws while a slot has no node.
            }
        }
    }
}
