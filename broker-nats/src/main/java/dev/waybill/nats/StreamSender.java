package dev.waybill.nats;

import static dev.waybill.spi.Text.quote;

import dev.waybill.Position;
import dev.waybill.spi.Confirms;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Sender;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import io.nats.client.Message;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Pipelines publishes to a stream over one link, and breaks with it. Nothing is sent twice, so it needs no dedup id.
 */
final class StreamSender implements Sender {
    private final Link link;
    private final StoredTopic topic;
    private final List<String> subjects;
    private final Confirms confirms;

    /** The stream did not answer, and the one that replaces it may have another layout. */
    private volatile boolean stale;

    StreamSender(Link link, StoredTopic topic, Duration sendTimeout) {
        this.link = link;
        this.topic = topic;
        this.subjects =
                IntStream.range(0, topic.partitions()).mapToObj(topic::subject).toList();
        this.confirms = new Confirms(sendTimeout);
    }

    @Override
    public void send(Parcel parcel) {
        MessageFormat.Native message = MessageFormat.write(parcel, topic.maxBytes());
        int partition = subjects.size() == 1 ? 0 : parcel.partition() % subjects.size();
        synchronized (this) {
            Confirms.Ticket ticket = confirms.add(parcel);
            if (ticket != null) {
                link.request(subjects.get(partition), message.headers(), message.body(), new Answer(ticket, partition));
            }
        }
    }

    @Override
    public boolean isBroken() {
        return stale || confirms.isBroken() || !link.isUp();
    }

    @Override
    public void close() {
        if (isBroken()) {
            confirms.breakOff("The way to the stream " + quote(topic.stream()) + " broke.", null);
            link.forget(reply -> reply instanceof Answer answer && answer.isFor(this));
        }
    }

    private final class Answer implements Link.Reply {
        private final Confirms.Ticket ticket;
        private final int partition;

        Answer(Confirms.Ticket ticket, int partition) {
            this.ticket = ticket;
            this.partition = partition;
        }

        boolean isFor(StreamSender sender) {
            return StreamSender.this == sender;
        }

        @Override
        public void answered(Message answer) {
            try {
                ticket.stored(new Position(partition, Api.sequenceOf(subjects.get(partition), answer)));
            } catch (TransportException e) {
                if (e.fault() == Fault.MISSING) {
                    stale = true;
                }
                ticket.failed(e);
            }
        }

        @Override
        public void failed(TransportException why) {
            if (why.fault() == Fault.UNAVAILABLE) {
                confirms.breakOff(String.valueOf(why.getMessage()), why.getCause());
            } else {
                ticket.failed(why);
            }
        }
    }
}
