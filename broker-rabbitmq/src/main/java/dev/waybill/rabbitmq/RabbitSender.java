package dev.waybill.rabbitmq;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Return;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.spi.Confirms;
import dev.waybill.spi.Confirms.Ticket;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Layout.Keying;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Sender;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Publishes to one topic on a channel of its own, with confirms pipelined. The client blocks whenever the server stops
 * reading, so only the transport's writer thread talks to it. The sender breaks with its channel.
 */
final class RabbitSender implements Sender {
    /** How many it writes before other topics get their turn. */
    private static final int TURN = 256;

    /** All headers must fit one frame of 128 KiB, with room for what the server adds. */
    private static final int MOST_HEADER_BYTES = 126 << 10;

    private static final int ROOM_FOR_A_CAUSE = 24 << 10;

    private final Link link;
    private final Executor writer;
    private final Destination topic;
    private final Route route;
    private final boolean partitioned;
    private final @Nullable Audience audience;
    private final String action;

    /** Shorter than the send timeout, so that a message which never left is reported as not stored. */
    private final long patienceNanos;

    /** Also the lock for the fields below: it calls the parcels while it holds itself, so a second could deadlock. */
    private final Confirms confirms;

    private final Queue<Send> unwritten = new ArrayDeque<>();
    private final NavigableMap<Long, Send> unconfirmed = new TreeMap<>();
    private boolean writing;
    private long written;
    private boolean everConfirmed;
    private volatile @Nullable Channel channel;

    private record Send(Ticket ticket, String routingKey, boolean mandatory, Wire.Native message, long publishedAt) {
        boolean is(Return returned) {
            return mandatory && routingKey.equals(returned.getRoutingKey()) && message.is(returned);
        }
    }

    RabbitSender(
            Link link,
            Executor writer,
            Destination topic,
            Layout layout,
            @Nullable Audience audience,
            Duration timeout) {
        this.link = link;
        this.writer = writer;
        this.topic = topic;
        this.route = Route.of(topic);
        this.partitioned = layout.keying() == Keying.KEYED;
        this.audience = audience;
        this.action = "publish to " + quote(topic.name());
        this.patienceNanos = timeout.toNanos() / 10 * 9;
        this.confirms = new Confirms(timeout);
    }

    @Override
    public void send(Parcel parcel) {
        Wire.Native message = Wire.write(parcel);
        int most = MOST_HEADER_BYTES - (topic.kind() == Kind.TOPIC ? ROOM_FOR_A_CAUSE : 0);
        // Packing makes headers three times as long at worst.
        if (parcel.size() - message.body.length > most / 3 && message.headerBytes() > most) {
            parcel.failed(new TransportException(
                    Fault.REFUSED,
                    "Its headers take %d bytes on RabbitMQ, and the limit is %d. Move the data into the payload."
                            .formatted(message.headerBytes(), most)));
            return;
        }
        String routingKey = partitioned ? Integer.toString(parcel.partition()) : route.key();
        synchronized (confirms) {
            Ticket ticket = confirms.add(parcel);
            if (ticket != null) {
                unwritten.add(new Send(ticket, routingKey, !parcel.allowsNoSubscribers(), message, System.nanoTime()));
                schedule();
            }
        }
    }

    @Override
    public boolean isBroken() {
        return confirms.isBroken();
    }

    @Override
    public void close() {
        breakOff(new TransportException(Fault.UNAVAILABLE, "The channel to RabbitMQ was closed."));
    }

    private void schedule() {
        if (!writing && !unwritten.isEmpty()) {
            writing = true;
            try {
                writer.execute(this::takeTurn);
            } catch (RejectedExecutionException e) {
                breakOff(Faults.closed());
            }
        }
    }

    private void takeTurn() {
        try {
            for (int left = TURN; left > 0 && writeNext(); ) {
                left--;
            }
        } catch (IOException | RuntimeException e) {
            fail(e);
        } finally {
            synchronized (confirms) {
                writing = false;
                schedule();
            }
        }
    }

    /** A message stays in line while anything is waited for, so that a failure finds it certainly unsent. */
    private boolean writeNext() throws IOException {
        Send send;
        synchronized (confirms) {
            send = unwritten.peek();
        }
        if (send == null) {
            return false;
        }
        Deadline deadline = new Deadline(send.publishedAt() + patienceNanos);
        Channel current = channel;
        Channel open = current == null ? open(deadline) : current;
        boolean unkept =
                send.mandatory() && audience != null && audience.isOnlyBroadcasts(send.publishedAt(), deadline);
        synchronized (confirms) {
            if (unwritten.poll() == null || confirms.isBroken()) {
                close();
                return false;
            }
            if (unkept) {
                send.ticket().failed(noSubscribers());
                return true;
            }
            written++;
            unconfirmed.put(written, send);
        }
        open.basicPublish(
                route.exchange(), send.routingKey(), send.mandatory(), send.message().properties, send.message().body);
        return true;
    }

    private Channel open(Deadline deadline) throws IOException {
        link.await(deadline);
        Channel opened = link.open();
        channel = opened;
        opened.addConfirmListener(this::confirmed, this::rejected);
        opened.addReturnListener(this::returned);
        opened.addShutdownListener(this::fail);
        opened.confirmSelect();
        return opened;
    }

    private void confirmed(long number, boolean multiple) {
        synchronized (confirms) {
            everConfirmed = true;
            answer(number, multiple, ticket -> ticket.stored(null));
        }
    }

    /** A channel that first meets a queue while its leader is dead refuses for ever, so it is not used again. */
    private void rejected(long number, boolean multiple) {
        breakOff(new TransportException(
                Fault.UNAVAILABLE,
                "A queue of the topic is full or has no leader. Its other queues may have taken what was sent."));
    }

    private void answer(long number, boolean multiple, Consumer<Ticket> outcome) {
        Collection<Send> answered =
                unconfirmed.subMap(multiple ? 0 : number, true, number, true).values();
        List<Send> sends = List.copyOf(answered);
        answered.clear();
        sends.forEach(send -> outcome.accept(send.ticket()));
    }

    /** A return carries no number, but comes before its message's confirm, and in the order of publishing. */
    private void returned(Return returned) {
        if (audience != null) {
            audience.doubt();
        }
        synchronized (confirms) {
            unconfirmed.entrySet().stream()
                    .filter(entry -> entry.getValue().is(returned))
                    .findFirst()
                    .ifPresent(entry -> answer(entry.getKey(), false, ticket -> ticket.failed(noSubscribers())));
        }
    }

    private TransportException noSubscribers() {
        return new TransportException(
                Fault.NO_SUBSCRIBERS, "No RabbitMQ queue keeps the messages of " + quote(topic.name()) + ".");
    }

    private void fail(Throwable failure) {
        synchronized (confirms) {
            ShutdownSignalException closing = channel == null ? null : channel.getCloseReason();
            TransportException why = Faults.translate(action, requireNonNullElse(closing, failure));
            if (closing != null && !closing.isHardError() && why.fault() != Fault.UNAVAILABLE) {
                // The server refused one message and discarded the rest. That was the last or an earlier one, and the
                // first if the channel never had its exchange or its right.
                boolean fromTheStart = !everConfirmed && why.fault() != Fault.REFUSED;
                answer(written, fromTheStart, ticket -> ticket.failed(why));
            }
            breakOff(why);
        }
    }

    private void breakOff(TransportException why) {
        synchronized (confirms) {
            List<Send> unsent = List.copyOf(unwritten);
            unwritten.clear();
            unsent.forEach(send -> send.ticket().failed(why));
            confirms.breakOff(String.valueOf(why.getMessage()), why.getCause());
            unconfirmed.clear();
            if (channel != null) {
                link.discard(channel);
                channel = null;
            }
        }
    }
}
