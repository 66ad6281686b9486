package dev.waybill.rabbitmq;

import static dev.waybill.spi.Text.quote;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Consumes one queue on a channel of its own, since closing the channel is the only way to hand messages back in order.
 * Confined to its receiver's thread.
 */
final class QueueReader {
    private final Channel channel;
    private final String queue;
    private final Intake intake;
    private final Buffer buffer;
    private final Listener listener;

    private final Acknowledgements acks = new Acknowledgements();

    private final List<String> consumers = new ArrayList<>();
    private int prefetch;
    private boolean flushed = true;
    private volatile boolean closed;

    /** A reader that takes over the channel, and consumes nothing yet. */
    QueueReader(Channel channel, String queue, int shard, Intake intake) {
        this.channel = channel;
        this.queue = queue;
        this.intake = intake;
        this.buffer = new Buffer(shard, intake);
        this.listener = new Listener();
        channel.setDefaultConsumer(listener); // For what arrives after its consumer was cancelled.
        channel.addShutdownListener(signal -> fail(Faults.translate(action(), signal)));
    }

    Channel channel() {
        return channel;
    }

    String queue() {
        return queue;
    }

    /** How many unacknowledged messages the server sends at most; 0 if none are consumed. */
    int prefetch() {
        return prefetch;
    }

    /** How many messages have been taken and not finished. */
    int held() {
        return acks.unfinished();
    }

    /** Whether the server may soon send no more until something is acknowledged. */
    boolean isShortOfCredit() {
        return acks.unacknowledged() > prefetch / 2;
    }

    /**
     * Sets the prefetch. A consumer's own is fixed, so raising it adds a consumer and lowering it replaces them all.
     * Any change after the first loses the order.
     */
    void consume(int messages) {
        run(() -> {
            if (messages < prefetch) {
                for (String consumer : consumers) {
                    channel.basicCancel(consumer);
                }
                consumers.clear();
                prefetch = 0;
            }
            if (messages > prefetch) {
                channel.basicQos(messages - prefetch);
                consumers.add(channel.basicConsume(queue, listener));
                prefetch = messages;
            }
        });
    }

    /** The next message that has arrived, or null. */
    @Nullable
    RabbitDelivery take() {
        RabbitDelivery next = buffer.take();
        if (next != null) {
            acks.take(next.tag(), next.arrivedAt());
        }
        return next;
    }

    /** Hands back what has arrived and not been taken, in no particular order. */
    void returnBuffered() {
        run(() -> {
            for (RabbitDelivery next = buffer.take(); next != null; next = buffer.take()) {
                channel.basicNack(next.tag(), false, true);
                flushed = false;
            }
        });
    }

    /** Has a message acknowledged by a later {@link #acknowledge} or {@link #flush}. */
    void finish(RabbitDelivery done, long now) {
        acks.finish(done.tag(), now);
        flushed = false;
    }

    /** Sends the acknowledgements that are due. */
    void acknowledge(long now) {
        run(() -> acks.send(channel::basicAck, prefetch / 2, now));
    }

    /** Blocks until the queue has applied every acknowledgement. */
    void flush() {
        if (!flushed) {
            run(() -> acks.send(channel::basicAck, 0, System.nanoTime()));
            catchUp();
            flushed = true;
        }
    }

    /**
     * Blocks until the queue has applied all that it was sent, and all that it sent has arrived. Acknowledgements get
     * no answer, and a busy channel holds some back and drops them when it closes. Adding a consumer and removing it
     * are answered by the queue itself, the first letting the held ones out and the second following them.
     */
    void catchUp() {
        run(() -> {
            channel.basicQos(1);
            channel.basicCancel(channel.basicConsume(queue, false, Map.of("x-priority", -1), listener));
        });
    }

    /** How long the oldest unacknowledged message has been here. */
    long ageNanos(long now) {
        return now - acks.oldestArrival().orElseGet(() -> buffer.oldestArrival(now));
    }

    /** Stops listening, and returns the channel for the caller to close. */
    Channel release() {
        closed = true;
        buffer.close();
        return channel;
    }

    private interface Commands {
        void send() throws IOException;
    }

    private void run(Commands commands) {
        try {
            commands.send();
        } catch (IOException | ShutdownSignalException e) {
            intake.throwIfFailed(); // It says more than that the channel is closed.
            throw Faults.translate(action(), e);
        }
    }

    private String action() {
        return "read the queue " + quote(queue);
    }

    private void fail(TransportException why) {
        if (!closed) {
            intake.fail(why);
        }
    }

    /** Runs on the connection's thread. */
    private final class Listener extends DefaultConsumer {
        Listener() {
            super(channel);
        }

        @Override
        public void handleDelivery(String tag, Envelope envelope, BasicProperties properties, byte[] body) {
            buffer.add(envelope, properties, body);
            intake.ring();
        }

        @Override
        public void handleCancel(String tag) {
            fail(new TransportException(
                    Fault.MISSING,
                    "RabbitMQ cancelled the consumer of the queue %s, which was deleted or lost its node."
                            .formatted(quote(queue))));
        }
    }
}
