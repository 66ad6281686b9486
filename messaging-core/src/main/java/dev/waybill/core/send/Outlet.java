package dev.waybill.core.send;

import dev.waybill.core.runtime.Memo;
import dev.waybill.core.wire.Partitioner;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Sender;
import dev.waybill.spi.Transport;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One topic's way to the transport: its sender, and its turn among partitions. */
final class Outlet {
    private final Transport transport;
    private final Destination topic;

    private final AtomicInteger rotation =
            new AtomicInteger(ThreadLocalRandom.current().nextInt());
    private final Memo<Outlet, Sender> sender = new Memo<>();

    Outlet(Transport transport, Destination topic) {
        this.transport = transport;
        this.topic = topic;
    }

    Destination topic() {
        return topic;
    }

    int partition(byte @Nullable [] key, int partitions) {
        return key != null
                ? Partitioner.partition(key, partitions)
                : Math.floorMod(rotation.getAndIncrement(), partitions);
    }

    /**
     * A working sender. A broken one is closed first, which reports its parcels and so raises their fences: look at
     * those only after this call.
     */
    Sender sender() {
        Sender current = sender.peek(this);
        if (current != null && !current.isBroken()) {
            return current;
        }
        if (current != null) {
            current.close();
            sender.forget(this, current);
        }
        return sender.get(this, () -> transport.sender(topic));
    }

    void close() {
        Sender current = sender.peek(this);
        if (current != null) {
            current.close();
        }
    }
}
