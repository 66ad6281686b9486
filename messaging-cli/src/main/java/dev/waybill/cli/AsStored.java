package dev.waybill.cli;

import dev.waybill.CodecException;
import dev.waybill.EncodedMessage;
import dev.waybill.Header;
import dev.waybill.IngressBehavior;
import dev.waybill.Message;
import java.util.List;
import java.util.stream.Stream;

/**
 * Lets a malformed structured CloudEvent through to a command that only copies or prints it. A subscription would
 * otherwise give it up as undecodable, even as bytes.
 */
final class AsStored implements IngressBehavior {
    /** The last content type counts. This one is told from any stored header by its identity. */
    private static final Header OPAQUE = Header.of("content-type", "application/octet-stream");

    @Override
    public void handle(Message<?> message, Chain chain) throws Exception {
        if (isReadable(message)) {
            chain.proceed();
        } else {
            EncodedMessage stored = message.encoded();
            chain.proceed(with(
                    stored,
                    Stream.concat(stored.headers().stream(), Stream.of(OPAQUE)).toList()));
        }
    }

    private static boolean isReadable(Message<?> message) {
        try {
            if (!message.isTombstone()) {
                message.payload();
            }
            return true;
        } catch (CodecException e) {
            return false;
        }
    }

    /** The message as the broker holds it. */
    @SuppressWarnings("ReferenceEquality")
    static EncodedMessage of(Message<?> message) {
        EncodedMessage encoded = message.encoded();
        List<Header> headers = encoded.headers();
        int last = headers.size() - 1;
        return last >= 0 && headers.get(last) == OPAQUE ? with(encoded, headers.subList(0, last)) : encoded;
    }

    private static EncodedMessage with(EncodedMessage message, List<Header> headers) {
        return new EncodedMessage(message.topic(), message.id(), message.key(), message.body(), headers);
    }
}
