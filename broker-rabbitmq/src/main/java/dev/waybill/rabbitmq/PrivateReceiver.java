package dev.waybill.rabbitmq;

import static dev.waybill.spi.Text.quote;

import com.rabbitmq.client.Channel;
import dev.waybill.MessagingNotSupportedException;
import dev.waybill.StartAt;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.ReceiverSpec;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A broadcast or a reply inbox: an exclusive queue, which the server deletes at the latest with its connection. */
final class PrivateReceiver extends RabbitReceiver {
    private static final int MOST_PREFETCH = 1_000;

    private final Layout layout;
    private final String queue;
    private @Nullable Channel declaring;

    PrivateReceiver(Link link, Groups groups, ReceiverSpec spec, Ownership ownership, Layout layout) {
        super(link, groups, spec, ownership);
        if (!spec.start().equals(StartAt.latest())) {
            throw new MessagingNotSupportedException(RabbitTransport.BROKER, "start a broadcast in the past");
        }
        this.layout = layout;
        this.queue = isBroadcast()
                ? Names.newBroadcast(spec.topic().name())
                : spec.topic().name();
    }

    private boolean isBroadcast() {
        return spec.topic().kind() == Kind.TOPIC;
    }

    @Override
    void open() {
        String action = "create the queue " + quote(queue);
        Channel channel = link.open();
        Link.call(channel, action, same -> same.queueDeclare(queue, false, true, false, ScratchQueues.CLASSIC));
        declaring = channel;
        if (isBroadcast()) {
            channel = Audience.addBroadcast(link, channel, spec.topic(), queue);
            Link.call(channel, action, same -> Route.of(spec.topic()).bindAll(same, queue, layout));
        }
        read(0, channel, queue, Math.min(spec.window().messages(), MOST_PREFETCH));
    }

    /** Nobody reads the queue after this receiver, so it does not matter which acknowledgements have arrived. */
    @Override
    public void flush() {}

    @Override
    public void close() {
        super.close();
        link.finish(Stream.ofNullable(declaring).map(old -> () -> {
            Channel channel = link.reopen(old);
            Link.call(channel, "delete the queue " + quote(queue), same -> same.queueDelete(queue));
            link.discard(channel);
        }));
    }
}
