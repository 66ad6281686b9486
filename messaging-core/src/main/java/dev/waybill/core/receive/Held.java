package dev.waybill.core.receive;

import dev.waybill.core.wire.Envelope;
import dev.waybill.core.wire.Headers;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Parcel;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** A delivery that counts against its shard's window until it is finished. */
public final class Held {
    /** The engine's and the client's objects around a message's own bytes. */
    private static final int OVERHEAD = 256;

    private final Shard shard;
    private final Delivery delivery;
    private final boolean structured;
    private final boolean mayExpire;
    private Map<Destination, List<Parcel>> output = Map.of();
    final int bytes;

    /** Guarded by the ledger. */
    boolean resting;

    /** Reads the headers here, on the pump's thread, whose cache they are in. */
    Held(Shard shard, Delivery delivery) {
        this.shard = shard;
        this.delivery = delivery;
        this.structured = Envelope.isStructured(delivery);
        this.mayExpire = structured || delivery.mayHave(Headers.EXPIRY, Headers::looksLikeTime);
        this.bytes = delivery.size() + OVERHEAD;
    }

    /** A fresh reader of the message. */
    public Envelope envelope(Envelope.Source source) {
        return new Envelope(source, delivery, structured);
    }

    /** Whether it may state a time to expire at. */
    public boolean mayExpire() {
        return mayExpire;
    }

    /** Sets what is to be sent in the transaction that acknowledges it, before it is finished. */
    public void attach(Map<Destination, List<Parcel>> sends) {
        output = sends;
    }

    /** Completes with whether the transaction that acknowledges it was committed. Ask once, before it is finished. */
    public CompletableFuture<Boolean> committed() {
        return shard.awaitCommit(this);
    }

    Map<Destination, List<Parcel>> output() {
        return output;
    }

    /** Whether these alone have all the bytes that one of their shards may hold. */
    public static boolean fillAShard(List<Held> messages) {
        return messages.stream()
                .collect(Collectors.groupingBy(Held::shard, Collectors.summingLong(held -> held.bytes)))
                .entrySet()
                .stream()
                .anyMatch(shard -> shard.getValue() >= shard.getKey().ledger().byteShare());
    }

    /** Where it came from. */
    public Shard shard() {
        return shard;
    }

    /** The message. */
    public Delivery delivery() {
        return delivery;
    }

    /** Has it acknowledged, unless its shard is gone. Any thread, once, in order within a key. */
    public void finish() {
        shard.ledger().finish(this);
    }

    /** Says whether it waits for a retry or behind its key, and so is no work for anyone yet. */
    public void setResting(boolean resting) {
        shard.ledger().setResting(this, resting);
    }
}
