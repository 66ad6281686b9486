package dev.waybill.servicebus;

import static java.util.Objects.requireNonNull;

import com.azure.messaging.servicebus.ServiceBusReceivedMessage;
import dev.waybill.Header;
import dev.waybill.Position;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Frame;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message from the service. */
final class Received implements Delivery {
    private final ServiceBusReceivedMessage message;
    private final Frame frame;
    private final int size;
    private final int shard;
    private final int deliveries;
    private final @Nullable Feed feed;

    /**
     * @param takeovers how many owners in a row its partition has had without progress
     * @param feed the link that holds its lock, or null if it was only looked at
     */
    Received(ServiceBusReceivedMessage message, Frame frame, int shard, int takeovers, @Nullable Feed feed) {
        this.message = message;
        this.frame = frame;
        this.size = frame.size();
        this.shard = shard;
        // AMQP counts the deliveries before this one.
        this.deliveries = (int) Math.max(takeovers, Math.min(Integer.MAX_VALUE, message.getDeliveryCount() + 1));
        this.feed = feed;
    }

    ServiceBusReceivedMessage message() {
        return message;
    }

    Feed feed() {
        return requireNonNull(feed);
    }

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
    public int size() {
        return size;
    }

    @Override
    public int shard() {
        return shard;
    }

    @Override
    public Position position() {
        return new Position(Math.max(0, MessageFormat.partition(message.getSessionId())), message.getSequenceNumber());
    }

    @Override
    public long timestamp() {
        return message.getEnqueuedTime().toInstant().toEpochMilli();
    }

    @Override
    public int deliveries() {
        return deliveries;
    }
}
