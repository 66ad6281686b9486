package dev.waybill.rabbitmq;

import dev.waybill.Header;
import dev.waybill.Position;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Frame;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message from a queue.
 *
 * @param tag its number on the channel that delivered it
 * @param arrivedAt when that was, by {@link System#nanoTime()}
 */
record RabbitDelivery(Frame frame, int shard, long tag, long arrivedAt, int deliveries, long timestamp)
        implements Delivery {

    @Override
    public byte @Nullable [] key() {
        return frame.key();
    }

    @Override
    public byte @Nullable [] body() {
        return frame.body();
    }

    @Override
    public List<Header> headers() {
        return frame.headers();
    }

    @Override
    public @Nullable Position position() {
        return null;
    }
}
