package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.StartAt;
import dev.waybill.Window;
import dev.waybill.spi.Claims;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.Transport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** A receiver that a test drives by hand. One that is not polled is as good as a frozen process. */
final class Reader implements Ownership, AutoCloseable {
    final Receiver receiver;
    final List<Delivery> got = new ArrayList<>();
    final List<Integer> lost = new ArrayList<>();
    final List<String> losses = new ArrayList<>();

    Reader(Transport transport, Destination topic, String group) {
        this(transport, topic, group, new Window(4_000, 32 << 20));
    }

    Reader(Transport transport, Destination topic, String group, Window window) {
        transport.declare(topic, true);
        if (group != null) {
            transport.declareGroup(topic, group, StartAt.earliest(), true);
        }
        receiver = transport.receiver(new ReceiverSpec(topic, group, StartAt.earliest(), window), this);
    }

    static Destination topic(String name, boolean keyed, int partitions) {
        return new Destination(name, Destination.Kind.TOPIC, keyed, partitions);
    }

    static List<Integer> range(int first, int last) {
        return IntStream.rangeClosed(first, last).boxed().toList();
    }

    Claims claims() {
        return receiver.claims().orElseThrow();
    }

    Reader claiming(int shard) {
        assertThat(claims().claim(shard, Scene.PATIENCE)).isTrue();
        return this;
    }

    List<Delivery> poll(Integer... paused) {
        List<Delivery> batch = receiver.poll(Set.of(paused), Duration.ofMillis(20));
        got.addAll(batch);
        return batch;
    }

    /** Polls until it has had at least that many in all, and returns their numbers. */
    List<Integer> await(int count) {
        Scene.eventually(() -> {
            poll();
            assertThat(got).hasSizeGreaterThanOrEqualTo(count);
        });
        return numbers();
    }

    List<Integer> numbers() {
        return got.stream()
                .map(delivery -> Integer.valueOf(new String(delivery.body(), UTF_8).strip()))
                .toList();
    }

    /** Settles what it has had, from one index up to another. */
    void settle(int from, int to) {
        receiver.ack(got.subList(from, to));
        receiver.flush();
    }

    @Override
    public void assigned(Set<Integer> shards) {}

    @Override
    public void revoking(Set<Integer> shards, Duration patience) {
        throw new AssertionError("Only the engine revokes.");
    }

    @Override
    public void lost(Set<Integer> shards) {
        lost.addAll(shards);
    }

    @Override
    public void trimmed(String detail) {
        losses.add(detail);
    }

    @Override
    public void close() {
        receiver.close();
    }
}
