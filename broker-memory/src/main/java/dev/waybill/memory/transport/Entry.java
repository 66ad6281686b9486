package dev.waybill.memory.transport;

import dev.waybill.Header;
import dev.waybill.Position;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Frame;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stored message, which is its own delivery. */
final class Entry implements Delivery {
    /** The objects around a message's own bytes. */
    private static final int OVERHEAD = 300;

    private final byte @Nullable [] key;
    private final byte @Nullable [] body;
    private final List<Header> headers;
    private final int size;
    private final int partition;
    private final long timestamp;

    /** Its place in its partition. */
    final long offset;

    /** Its place in its topic. */
    final long sequence;

    Entry(Frame frame, int partition, long offset, long sequence, long timestamp) {
        this.key = frame.key();
        this.body = frame.body();
        this.headers = frame.headers();
        this.size = frame.size();
        this.partition = partition;
        this.offset = offset;
        this.sequence = sequence;
        this.timestamp = timestamp;
    }

    /** What storing a frame takes of the broker's capacity. */
    static long weight(Frame frame) {
        return (long) frame.size() + OVERHEAD;
    }

    @Override
    public byte @Nullable [] key() {
        return key;
    }

    @Override
    public byte @Nullable [] body() {
        return body;
    }

    @Override
    public List<Header> headers() {
        return headers;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public int shard() {
        return partition;
    }

    @Override
    public Position position() {
        return new Position(partition, offset);
    }

    @Override
    public long timestamp() {
        return timestamp;
    }
}
