package dev.waybill.nats;

import static java.util.Objects.requireNonNull;

import dev.waybill.Header;
import dev.waybill.Position;
import dev.waybill.nats.socket.RawHeaders;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Frame;
import io.nats.client.Message;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A received message.
 *
 * @param wireSize about how many bytes the server counts it as
 * @param ackSubject where to acknowledge it; empty if nowhere
 * @param consumerSequence its place among its consumer's deliveries, redeliveries included
 */
record NatsDelivery(
        Frame frame,
        int wireSize,
        int shard,
        @Nullable Position position,
        long timestamp,
        int deliveries,
        String ackSubject,
        long consumerSequence)
        implements Delivery {
    static final Comparator<NatsDelivery> IN_STREAM_ORDER = Comparator.comparingLong(NatsDelivery::sequence);

    /** A message from a consumer, as {@link RawHeaders} passed it on. */
    static NatsDelivery of(Message message, int shard, int partition) {
        String reply = message.getReplyTo();
        byte[] data = message.getData();
        int mark = reply.lastIndexOf(RawHeaders.MARK);
        boolean hasHeaders = mark > reply.lastIndexOf('.');
        int headerBytes = hasHeaders ? Integer.parseInt(reply, mark + 1, reply.length(), 10) : 0;
        String ack = hasHeaders ? reply.substring(0, mark) : reply;
        byte[] body = hasHeaders ? Arrays.copyOfRange(data, headerBytes, data.length) : data;
        long[] numbers = numbers(ack);
        return new NatsDelivery(
                MessageFormat.read(data, headerBytes, body),
                data.length + reply.length() + message.getSubject().length(),
                shard,
                new Position(partition, numbers[1]),
                numbers[3] / 1_000_000,
                (int) Math.min(numbers[0], Integer.MAX_VALUE),
                ack,
                numbers[2]);
    }

    /** A message that needs no acknowledgement. */
    static NatsDelivery unacknowledged(Frame frame, @Nullable Position position, long timestamp) {
        return new NatsDelivery(frame, frame.size(), 0, position, timestamp, 0, "", 0);
    }

    /**
     * The delivery count, stream sequence, consumer sequence and time. They follow {@code $JS.ACK.stream.consumer}, or
     * in the longer form {@code $JS.ACK.domain.account.stream.consumer}.
     */
    private static long[] numbers(String ack) {
        int[] dots = new int[11];
        int count = 0;
        for (int at = ack.indexOf('.'); at >= 0 && count < dots.length; at = ack.indexOf('.', at + 1)) {
            dots[count++] = at;
        }
        int first = count >= 10 ? 5 : 3;
        long[] numbers = new long[4];
        for (int i = 0; i < numbers.length; i++) {
            numbers[i] = Long.parseLong(ack, dots[first + i] + 1, dots[first + i + 1], 10);
        }
        return numbers;
    }

    /** Its place in the stream. */
    long sequence() {
        return requireNonNull(position).offset();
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
    public @Nullable Header header(String name) {
        return frame.header(name);
    }

    @Override
    public int size() {
        return frame.size();
    }
}
