package dev.waybill.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.StartAt;
import dev.waybill.Window;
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
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** A receiver that a test polls by hand, with all that it was told. */
final class Member implements Ownership, AutoCloseable {
    final Receiver receiver;
    final List<Delivery> received = new ArrayList<>();
    final Set<Integer> owned = new TreeSet<>();
    final List<String> events = new ArrayList<>();
    Runnable whileRevoking = () -> {};

    Member(Transport transport, Destination topic, String group, StartAt start) {
        receiver = transport.receiver(new ReceiverSpec(topic, group, start, new Window(4000, 32 << 20)), this);
    }

    List<Delivery> poll() {
        List<Delivery> polled = receiver.poll(Set.of(), Duration.ofMillis(20));
        received.addAll(polled);
        return polled;
    }

    void pollUntil(BooleanSupplier condition) {
        KafkaCase.eventually(() -> {
            poll();
            assertThat(condition.getAsBoolean())
                    .as("after %s and %d messages", events, received.size())
                    .isTrue();
        });
    }

    /** Polls until that many have come, and returns the bodies of all that have. */
    List<String> await(int count) {
        pollUntil(() -> received.size() >= count);
        return bodies(received);
    }

    void ack(int... indexes) {
        receiver.ack(IntStream.of(indexes).mapToObj(received::get).toList());
    }

    static List<String> bodies(List<Delivery> deliveries) {
        return deliveries.stream()
                .map(delivery -> new String(delivery.body(), UTF_8))
                .toList();
    }

    @Override
    public void assigned(Set<Integer> shards) {
        owned.addAll(shards);
        events.add("assigned " + shards.size());
    }

    @Override
    public void revoking(Set<Integer> shards, Duration patience) {
        whileRevoking.run();
        receiver.flush();
        owned.removeAll(shards);
        events.add("revoked " + shards.size());
    }

    @Override
    public void lost(Set<Integer> shards) {
        owned.removeAll(shards);
        events.add("lost " + shards.size());
    }

    @Override
    public void trimmed(String detail) {
        events.add(detail);
    }

    @Override
    public void close() {
        receiver.close();
    }
}
