package dev.waybill.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.Compression;
import dev.waybill.Header;
import dev.waybill.Position;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Sender;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A parcel for tests of the port. Its future completes with the fault, or with null when it is stored. */
record Letter(String keyText, Supplier<byte[]> content, Compression compression, CompletableFuture<Fault> failure)
        implements Parcel {
    Letter(String key, Supplier<byte[]> content, Compression compression) {
        this(key, content, compression, new CompletableFuture<>());
    }

    static Letter of(String text) {
        return new Letter(null, () -> text.getBytes(UTF_8), null);
    }

    static CompletableFuture<Fault> send(Sender sender, String key, int size) {
        return new Letter(key, () -> new byte[size], null).through(sender);
    }

    CompletableFuture<Fault> through(Sender sender) {
        sender.send(this);
        return failure;
    }

    @Override
    public byte[] key() {
        return keyText == null ? null : keyText.getBytes(UTF_8);
    }

    @Override
    public byte[] body() {
        return content.get();
    }

    @Override
    public List<Header> headers() {
        return List.of();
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
    public void stored(Position position) {
        failure.complete(null);
    }

    @Override
    public void failed(TransportException why) {
        failure.complete(why.fault());
    }
}
