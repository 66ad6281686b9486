package dev.waybill.conformance;

import dev.waybill.Header;
import dev.waybill.MessageBroker;
import dev.waybill.Position;
import dev.waybill.Topic;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Sender;
import dev.waybill.spi.TransportException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Bytes as another producer would send them, with none of Waybill's headers. */
final class RawMessage implements Parcel {
    private final byte @Nullable [] key;
    private final byte @Nullable [] body;
    private final List<Header> headers;
    private final CompletableFuture<Boolean> outcome = new CompletableFuture<>();

    RawMessage(byte @Nullable [] key, byte @Nullable [] body, Header... headers) {
        this.key = key;
        this.body = body;
        this.headers = List.of(headers);
    }

    /** Sends it past the engine, to the first partition of a topic that the instance has used. */
    void send(Rig rig, MessageBroker broker, Topic<?> topic) throws Exception {
        Tap tap = rig.tap(broker);
        try (Sender sender = tap.transport().sender(tap.declared(topic).destination())) {
            sender.send(this);
            rig.result(outcome);
        }
    }

    @Override
    public byte @Nullable [] key() {
        return key;
    }

    @Override
    public byte @Nullable [] body() {
        return body;
    }

    @Override
    public List<Header> headers() {
        return headers;
    }

    @Override
    public int partition() {
        return 0;
    }

    @Override
    public boolean allowsNoSubscribers() {
        return false;
    }

    @Override
    public void stored(@Nullable Position position) {
        outcome.complete(true);
    }

    @Override
    public void failed(TransportException why) {
        outcome.completeExceptionally(why);
    }
}
