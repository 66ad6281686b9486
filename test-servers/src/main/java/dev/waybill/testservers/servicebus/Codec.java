package dev.waybill.testservers.servicebus;

import java.nio.ByteBuffer;
import org.apache.qpid.proton.codec.AMQPDefinedTypes;
import org.apache.qpid.proton.codec.DecoderImpl;
import org.apache.qpid.proton.codec.EncoderImpl;
import org.jspecify.annotations.Nullable;

/** AMQP's type system. Proton's coders are costly to make and keep state, so each thread has one pair. */
final class Codec {
    private static final ThreadLocal<Codec> CURRENT = ThreadLocal.withInitial(Codec::new);

    private final DecoderImpl decoder = new DecoderImpl();
    private final EncoderImpl encoder = new EncoderImpl(decoder);
    private final ByteBuffer scratch = ByteBuffer.allocate(4 * Content.MAX_BYTES);

    private Codec() {
        AMQPDefinedTypes.registerAllTypes(decoder, encoder);
    }

    /** Reads the next section if it is of this type, and otherwise leaves the buffer where it is. */
    static <T> @Nullable T readIf(Class<T> type, ByteBuffer bytes) {
        if (!bytes.hasRemaining()) {
            return null;
        }
        DecoderImpl decoder = CURRENT.get().decoder;
        decoder.setByteBuffer(bytes);
        try {
            return decoder.peekConstructor().getTypeClass() == type ? type.cast(decoder.readObject()) : null;
        } catch (RuntimeException e) {
            throw Refusal.Reason.BAD_ARGUMENT.because("The message cannot be decoded: " + e);
        }
    }

    /** The sections, skipping nulls, and then bytes that are already encoded. */
    static byte[] prepend(byte[] tail, int tailFrom, @Nullable Object... sections) {
        Codec codec = CURRENT.get();
        codec.encoder.setByteBuffer(codec.scratch.clear());
        for (Object section : sections) {
            if (section != null) {
                codec.encoder.writeObject(section);
            }
        }
        int head = codec.scratch.position();
        byte[] bytes = new byte[head + tail.length - tailFrom];
        codec.scratch.get(0, bytes, 0, head);
        System.arraycopy(tail, tailFrom, bytes, head, tail.length - tailFrom);
        return bytes;
    }

    static byte[] write(@Nullable Object... sections) {
        return prepend(new byte[0], 0, sections);
    }
}
