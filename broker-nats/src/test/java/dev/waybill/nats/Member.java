package dev.waybill.nats;

import static dev.waybill.nats.Fixture.PATIENCE;
import static dev.waybill.nats.Fixture.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.StartAt;
import dev.waybill.Window;
import dev.waybill.spi.Claims;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.Transport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** One receiver of a group, driven by hand at the port. */
final class Member implements Ownership, AutoCloseable {
    final Receiver receiver;
    final List<Delivery> held = new ArrayList<>();
    final Set<Integer> lost = new HashSet<>();

    Member(Transport transport, Destination topic, String group) {
        receiver = transport.receiver(
                new ReceiverSpec(topic, group, StartAt.earliest(), new Window(4_000, 8 << 20)), this);
    }

    /** Takes partition 0 as soon as it is free. */
    Member claim() {
        eventually(() -> {
            claims().renew(Leases.LENGTH);
            assertThat(claims().claim(0, Leases.LENGTH)).isTrue();
        });
        return this;
    }

    Claims claims() {
        return receiver.claims().orElseThrow();
    }

    /** Polls until it has had that many messages in all, and gives their bodies. */
    List<String> take(int count) {
        pollUntil(() -> held.size() >= count);
        return held.stream().map(message -> new String(message.body(), UTF_8)).toList();
    }

    void pollUntil(BooleanSupplier condition) {
        for (Deadline deadline = Deadline.after(PATIENCE); !condition.getAsBoolean(); ) {
            assertThat(deadline.hasPassed())
                    .as("out of patience, with %d messages", held.size())
                    .isFalse();
            held.addAll(receiver.poll(Set.of(), Duration.ofMillis(50)));
        }
    }

    void settle(int from, int to) {
        receiver.ack(held.subList(from, to));
        receiver.flush();
    }

    @Override
    public void assigned(Set<Integer> shards) {}

    @Override
    public void revoking(Set<Integer> shards, Duration patience) {
        throw new AssertionError("The engine revokes claims itself.");
    }

    @Override
    public void lost(Set<Integer> shards) {
        lost.addAll(shards);
    }

    @Override
    public void trimmed(String detail) {
        throw new AssertionError(detail);
    }

    @Override
    public void close() {
        receiver.close();
    }
}
