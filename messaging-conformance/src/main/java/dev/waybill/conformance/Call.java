package dev.waybill.conformance;

import dev.waybill.Header;
import dev.waybill.Topic;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Frame;
import org.jspecify.annotations.Nullable;

/**
 * A call at the port, for choosing which to fail.
 *
 * @param topic null for a ping, a strike or a transaction that settles nothing
 * @param id the message's id for a send, and otherwise empty
 */
record Call(Op op, @Nullable Destination topic, String id) {
    enum Op {
        DECLARE,
        SEND,
        OPEN,
        POLL,
        ACK,
        COMMIT,
        ATTACHED,
        STRIKE,
        PING
    }

    Call(Op op, @Nullable Destination topic) {
        this(op, topic, "");
    }

    boolean is(Op wanted, Topic<?> on) {
        return op == wanted && topic != null && topic.name().equals(on.name());
    }

    boolean is(Op wanted, Kind on) {
        return op == wanted && topic != null && topic.kind() == on;
    }

    /** The frame's CloudEvents id; empty if it has none. */
    static String idOf(Frame frame) {
        return frame.headers().stream()
                .filter(header -> header.name().equals("ce_id"))
                .map(Header::text)
                .findFirst()
                .orElse("");
    }
}
