package dev.waybill;

/** A format that serves many payload types, as JSON does. */
public interface CodecFactory {

    /** The codec for a type. A broker asks once for each type, from any thread. */
    <T> Codec<T> codecFor(TypeToken<T> type);
}
