package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Envelope;
import dev.waybill.Header;
import dev.waybill.spi.Frame;
import dev.waybill.spi.PackedHeaders;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.io.IOException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a consumer has been sent and has not passed on. One thread adds to it, and another takes from it. */
final class Buffer {
    private static final Logger LOG = LoggerFactory.getLogger(Buffer.class);
    private static final AtomicBoolean WARNED = new AtomicBoolean();

    private final int shard;
    private final Intake intake;
    private final Queue<Arrival> arrivals = new ConcurrentLinkedQueue<>();
    private final Overflow overflow = new Overflow();

    /** How much of the intake this buffer holds. Guarded by this, like the next field. */
    private long reserved;

    private boolean closed;

    private record Arrival(long tag, long arrivedAt, int deliveries, long timestamp, Content content) {}

    /** A message's bytes, which can be taken once. */
    private interface Content {
        Frame take() throws IOException;
    }

    Buffer(int shard, Intake intake) {
        this.shard = shard;
        this.intake = intake;
    }

    synchronized void add(Envelope envelope, BasicProperties properties, byte[] body) {
        if (closed) {
            return;
        }
        arrivals.add(new Arrival(
                envelope.getDeliveryTag(),
                System.nanoTime(),
                Wire.deliveries(envelope, properties),
                Wire.timestamp(properties),
                keep(Wire.headers(properties), body)));
    }

    private Content keep(List<Header> headers, byte[] body) {
        Frame frame = Wire.DIALECT.read(body, headers);
        int size = frame.size();
        if (intake.reserve(size)) {
            reserved += size;
            return () -> {
                release(size);
                return frame;
            };
        }
        try {
            byte[] packed = PackedHeaders.pack(headers);
            int bodyLength = body.length;
            int packedLength = packed.length;
            overflow.append(body, packed);
            return () ->
                    Wire.DIALECT.read(overflow.take(bodyLength), PackedHeaders.unpack(overflow.take(packedLength)));
        } catch (IOException e) {
            if (WARNED.compareAndSet(false, true)) {
                LOG.warn(
                        "Prefetched messages stay in memory beyond their window. Make java.io.tmpdir writable: {}",
                        e.toString());
            }
            return () -> frame;
        }
    }

    /** The oldest message, or null if there is none. */
    @Nullable
    RabbitDelivery take() {
        Arrival next = arrivals.poll();
        try {
            return next == null
                    ? null
                    : new RabbitDelivery(
                            next.content().take(),
                            shard,
                            next.tag(),
                            next.arrivedAt(),
                            next.deliveries(),
                            next.timestamp());
        } catch (IOException e) {
            throw new TransportException(
                    Fault.UNAVAILABLE, "Could not read a prefetched message back from its temporary file.", e);
        }
    }

    /** When the oldest message arrived, or the given time if there is none. */
    long oldestArrival(long otherwise) {
        Arrival oldest = arrivals.peek();
        return oldest == null ? otherwise : oldest.arrivedAt();
    }

    private synchronized void release(long size) {
        reserved -= size;
        intake.release(size);
    }

    /** Drops everything, and whatever is added later. */
    synchronized void close() {
        closed = true;
        arrivals.clear();
        release(reserved);
        try {
            overflow.close();
        } catch (IOException e) {
            LOG.warn("Could not delete a temporary file: {}", e.toString());
        }
    }
}
