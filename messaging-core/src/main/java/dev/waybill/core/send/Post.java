package dev.waybill.core.send;

import dev.waybill.Compression;
import dev.waybill.EncodedMessage;
import dev.waybill.Header;
import dev.waybill.Position;
import dev.waybill.Receipt;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Frame;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.TransportException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A message as the transport sees it. */
abstract class Post implements Parcel {
    private final Outlet outlet;
    private final int partitions;
    private final EncodedMessage message;
    private final @Nullable Instant due;
    private final int size;

    // Copied, so that a confirmation costs the I/O thread one cache miss and not four.
    private final String topicName;
    private final String id;
    private final boolean waits;

    /**
     * Checks the message against the topic's layout.
     *
     * @throws TransportException if the topic is missing, or cannot take it
     */
    Post(Outlet outlet, Leg leg) {
        this.outlet = outlet;
        this.message = leg.message();
        this.due = leg.due();
        this.waits = leg.waits();
        this.topicName = message.topic().name();
        this.id = message.id();
        this.size = Frame.size(message.key(), message.body(), message.headers());
        this.partitions = outlet.admit(leg.topic(), message, size).partitions();
    }

    final Outlet outlet() {
        return outlet;
    }

    final EncodedMessage message() {
        return message;
    }

    final Receipt receipt(@Nullable Position position) {
        return new Receipt(topicName, id, waits ? Optional.empty() : Optional.ofNullable(position));
    }

    @Override
    public final byte @Nullable [] key() {
        return message.key();
    }

    @Override
    public final byte @Nullable [] body() {
        return message.body();
    }

    @Override
    public final List<Header> headers() {
        return message.headers();
    }

    @Override
    public final int size() {
        return size;
    }

    @Override
    public final int partition() {
        return outlet.partition(message.key(), partitions);
    }

    @Override
    public final @Nullable Instant due() {
        return due;
    }

    @Override
    public final @Nullable Compression compression() {
        return outlet.topic().kind() == Destination.Kind.TOPIC
                ? message.topic().compression().orElse(null)
                : null;
    }

    @Override
    public final boolean allowsNoSubscribers() {
        return switch (outlet.topic().kind()) {
            case TOPIC -> message.topic().allowsNoSubscribers();
            case DEAD_LETTERS, REDELIVERIES -> false;
            case REQUESTS, REPLIES -> true;
        };
    }
}
