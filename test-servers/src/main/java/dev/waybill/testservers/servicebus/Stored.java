package dev.waybill.testservers.servicebus;

import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.Map;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.UnsignedInteger;
import org.apache.qpid.proton.amqp.messaging.Header;
import org.jspecify.annotations.Nullable;

/** One entity's copy of a message. */
final class Stored {
    private static final Symbol SEQUENCE_NUMBER = Symbol.valueOf("x-opt-sequence-number");
    private static final Symbol ENQUEUED_TIME = Symbol.valueOf("x-opt-enqueued-time");
    private static final Symbol LOCKED_UNTIL = Symbol.valueOf("x-opt-locked-until");

    final long sequence;
    final long expires;
    Content content;
    /** How many deliveries have failed, which is what AMQP calls the delivery count. */
    int failures;

    private final long timeToLive;
    private final Instant enqueued = Instant.now();

    Stored(long sequence, Content content, long timeToLive, long now) {
        this.sequence = sequence;
        this.content = content;
        this.timeToLive = timeToLive;
        this.expires = now + timeToLive;
    }

    byte[] encode(@Nullable Instant lockedUntil) {
        Header header = new Header(content.header);
        header.setDeliveryCount(UnsignedInteger.valueOf(failures));
        header.setTtl(UnsignedInteger.valueOf(Math.min(timeToLive, UnsignedInteger.MAX_VALUE.longValue())));
        Map<Symbol, Object> stamps = new HashMap<>(content.annotations);
        stamps.put(SEQUENCE_NUMBER, sequence);
        stamps.put(ENQUEUED_TIME, Date.from(enqueued));
        if (lockedUntil != null) {
            stamps.put(LOCKED_UNTIL, Date.from(lockedUntil));
        }
        return content.encode(header, stamps);
    }
}
