package dev.waybill;

import org.jspecify.annotations.Nullable;

/** A payload could not be encoded, or a body could not be decoded. */
public final class CodecException extends PermanentFailureException {

    /** A failure with the codec's own as its cause. */
    public CodecException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
