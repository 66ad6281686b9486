package dev.waybill.nats.socket;

import java.io.IOException;

/** A verifying socket that is read through {@link RawHeaders}. */
public final class RawHeadersPort extends VerifyingPort {
    private final RawHeaders filter = new RawHeaders(super::read);

    /** For the client. */
    public RawHeadersPort() {}

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        return filter.read(target, offset, length);
    }
}
