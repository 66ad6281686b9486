package dev.waybill.benchmarks.bare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waybill.benchmarks.Confirmations;
import dev.waybill.benchmarks.Contender;
import dev.waybill.benchmarks.Load;
import dev.waybill.benchmarks.Order;
import dev.waybill.benchmarks.Tally;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.Consumer;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.StreamMessage;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.XGroupCreateArgs;
import io.lettuce.core.XReadArgs;
import io.lettuce.core.XReadArgs.StreamOffset;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.codec.RedisCodec;
import io.lettuce.core.codec.StringCodec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;

/**
 * Lettuce with no timer for each command. It flushes adds in batches, has the next read under way while it decodes one,
 * and acknowledges each read without waiting. It neither leases partitions nor trims.
 */
final class BareRedis implements Contender {
    private static final int BATCH = 256;
    private static final int WINDOW = 32_768;
    private static final int ENTRIES_PER_READ = 2_000;

    private final RedisClient client;
    private final StatefulRedisConnection<String, byte[]> connection;
    private final RedisAsyncCommands<String, byte[]> redis;

    BareRedis(String url) {
        client = RedisClient.create(url.replaceAll("\\?.*", ""));
        client.setOptions(
                ClientOptions.builder().timeoutOptions(TimeoutOptions.create()).build());
        connection = client.connect(RedisCodec.of(StringCodec.ASCII, ByteArrayCodec.INSTANCE));
        redis = connection.async();
    }

    private static List<String> streams(Load load) {
        return IntStream.range(0, load.keyed() ? Load.PARTITIONS : 1)
                .mapToObj(partition -> "{" + load.topic() + "}:" + partition)
                .toList();
    }

    @Override
    public void prepare(Load load) throws Exception {
        for (String stream : streams(load)) {
            redis.xgroupCreate(StreamOffset.from(stream, "0"), Load.GROUP, XGroupCreateArgs.Builder.mkstream())
                    .get();
        }
    }

    @Override
    public void publish(Load load) throws Exception {
        Confirmations confirmations = new Confirmations(load);
        List<String> streams = streams(load);
        Semaphore batches = new Semaphore(WINDOW / BATCH);
        connection.setAutoFlushCommands(false);
        for (Order order : load.orders()) {
            RedisFuture<String> added = add(load, streams, order);
            var unused = added.whenComplete((id, failure) -> confirmations.report(failure));
            if (order.number() % BATCH == BATCH - 1) {
                var unusedToo = added.whenComplete((id, failure) -> batches.release());
                connection.flushCommands();
                batches.acquire();
            }
        }
        connection.flushCommands();
        connection.setAutoFlushCommands(true);
        confirmations.await();
    }

    @Override
    public void publishOne(Load load, Order order) throws Exception {
        add(load, streams(load), order).get();
    }

    private RedisFuture<String> add(Load load, List<String> streams, Order order) {
        String headers = (load.keyed() ? "ce_partitionkey=" + order.customer() + "&" : "") + "ce_specversion="
                + Wire.SPEC_VERSION + "&ce_id=" + Wire.id() + "&ce_source=" + Wire.SOURCE + "&ce_type=" + load.topic()
                + "&content-type=" + Wire.CONTENT_TYPE;
        String stream = streams.get(Math.floorMod(order.customer().hashCode(), streams.size()));
        return redis.xadd(stream, "body", Wire.encode(order), "waybill-headers", headers.getBytes(UTF_8));
    }

    @Override
    public void consume(Load load, Tally tally) throws Exception {
        List<String> streams = streams(load);
        RedisFuture<List<StreamMessage<String, byte[]>>> next = read(streams);
        while (!tally.isComplete()) {
            RedisFuture<List<StreamMessage<String, byte[]>>> current = next;
            next = read(streams);
            Map<String, List<String>> done = new HashMap<>();
            for (StreamMessage<String, byte[]> entry : current.get()) {
                tally.accept(Wire.decode(requireNonNull(entry.getBody().get("body"))));
                done.computeIfAbsent(entry.getStream(), stream -> new ArrayList<>())
                        .add(entry.getId());
            }
            done.forEach((stream, ids) -> {
                var unused = redis.xack(stream, Load.GROUP, ids.toArray(String[]::new));
            });
        }
        redis.del(streams.toArray(String[]::new)).get();
    }

    @SuppressWarnings("unchecked") // Lettuce takes an array of a generic type.
    private RedisFuture<List<StreamMessage<String, byte[]>>> read(List<String> streams) {
        return redis.xreadgroup(
                Consumer.from(Load.GROUP, "bare"),
                XReadArgs.Builder.count(ENTRIES_PER_READ / streams.size()),
                streams.stream().map(StreamOffset::lastConsumed).toArray(StreamOffset[]::new));
    }

    @Override
    public void close() {
        client.shutdown();
    }
}
