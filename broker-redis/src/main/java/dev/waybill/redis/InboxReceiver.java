package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.Position;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Frame;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.TransportException.Fault;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Receives replies from a sharded channel, which exists only while it is subscribed to. */
final class InboxReceiver implements Receiver {
    private static final String ACTION = "listen for replies";

    /** A channel cannot be held back, so what arrives beyond this is dropped, as Redis itself would. */
    private static final long MOST_WAITING_BYTES = 64 << 20;

    private final Ownership ownership;
    private final Link link;
    private final Doorbell doorbell = new Doorbell(null);
    private final Queue<byte[]> waiting = new ConcurrentLinkedQueue<>();
    private final AtomicLong waitingBytes = new AtomicLong();
    private volatile boolean assigned;

    InboxReceiver(Nodes nodes, ReceiverSpec spec, Ownership ownership) {
        this.ownership = ownership;
        String channel = spec.topic().name();
        this.link = nodes.dedicated(
                ACTION,
                () -> nodes.directory
                        .primaryOf(channel)
                        .thenCompose(address -> nodes.dialer.subscriber(
                                address, (opened, connection) -> subscribe(opened, connection, channel))));
    }

    private CompletableFuture<?> subscribe(
            Link opened, StatefulRedisPubSubConnection<byte[], byte[]> connection, String channel) {
        connection.addListener(new RedisPubSubAdapter<>() {
            @Override
            public void smessage(byte[] from, byte[] message) {
                if (waitingBytes.get() < MOST_WAITING_BYTES) {
                    waitingBytes.addAndGet(message.length);
                    waiting.add(message);
                    wake();
                }
            }

            @Override
            public void sunsubscribed(byte[] from, long remaining) { // Its slot has moved to another node.
                opened.doubt();
                opened.close();
                wake();
            }
        });
        return opened.watch(
                connection.async().ssubscribe(channel.getBytes(UTF_8)).toCompletableFuture());
    }

    @Override
    public List<Delivery> poll(Set<Integer> paused, Duration maxWait) {
        if (!assigned) {
            ownership.assigned(Set.of(0));
            assigned = true;
        }
        if (waiting.isEmpty() || !paused.isEmpty()) {
            if (!link.isOpen()) {
                throw Faults.during(ACTION, Faults.at(link.address, Fault.UNAVAILABLE, "ended the subscription."));
            }
            doorbell.await(List.of(), maxWait.toNanos());
        }
        List<Delivery> replies = new ArrayList<>();
        for (int left = paused.isEmpty() ? waiting.size() : 0; left > 0; left--) {
            byte[] message = waiting.remove();
            waitingBytes.addAndGet(-message.length);
            replies.add(new Published(EntryFormat.fromMessage(message), System.currentTimeMillis()));
        }
        return replies;
    }

    @Override
    public void wake() {
        doorbell.wake();
    }

    @Override
    public void ack(List<Delivery> done) {}

    @Override
    public void flush() {}

    @Override
    public boolean isAttached() {
        return assigned && link.isOpen();
    }

    @Override
    public void close() {
        link.close();
    }

    private record Published(Frame content, long timestamp) implements Received {
        @Override
        public int shard() {
            return 0;
        }

        @Override
        public @Nullable Position position() {
            return null;
        }
    }
}
