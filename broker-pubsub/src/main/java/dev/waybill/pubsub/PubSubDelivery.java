package dev.waybill.pubsub;

import com.google.protobuf.Timestamp;
import com.google.pubsub.v1.PubsubMessage;
import dev.waybill.Header;
import dev.waybill.Position;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Frame;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pulled message. */
final class PubSubDelivery implements Delivery {
    private final Object token = new Object();
    private final Frame frame;
    private final String messageId;
    private final long timestamp;
    private final int size;

    PubSubDelivery(PubsubMessage message) {
        Timestamp time = message.getPublishTime();
        this.frame = MessageFormat.read(message);
        this.messageId = message.getMessageId();
        this.timestamp = time.getSeconds() * 1_000 + time.getNanos() / 1_000_000;
        this.size = frame.size();
    }

    /** Pub/Sub's id, which a redelivery shares. */
    String messageId() {
        return messageId;
    }

    /** Tells this delivery from the message's others. */
    Object token() {
        return token;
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
        return 0;
    }

    @Override
    public @Nullable Position position() {
        return null;
    }

    @Override
    public long timestamp() {
        return timestamp;
    }
}
