package dev.waybill.testservers.servicebus;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import org.apache.qpid.proton.Proton;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.UnsignedInteger;
import org.apache.qpid.proton.amqp.transport.Attach;
import org.apache.qpid.proton.amqp.transport.Detach;
import org.apache.qpid.proton.engine.Collector;
import org.apache.qpid.proton.engine.Connection;
import org.apache.qpid.proton.engine.EndpointState;
import org.apache.qpid.proton.engine.Event;
import org.apache.qpid.proton.engine.Link;
import org.apache.qpid.proton.engine.impl.TransportImpl;
import org.jspecify.annotations.Nullable;

/**
 * Proton's transport, made to answer every attach. Left to itself it answers neither the attach nor the detach of a
 * link that the client closes first, and a client that gives up waiting for a session then waits for that answer.
 */
final class ServerTransport extends TransportImpl {
    /** Hears what the client has done. */
    interface Listener {
        void on(Event event);
    }

    private record Handle(Integer channel, UnsignedInteger number) {}

    private final Collector events = Proton.collector();
    private final Map<Handle, Link> links = new HashMap<>();
    private final Listener listener;
    private @Nullable Handle attaching;

    ServerTransport(Connection connection, Listener listener) {
        this.listener = listener;
        connection.collect(events);
    }

    /** Passes on the events so far. */
    void report() {
        for (Event event; (event = events.peek()) != null; events.pop()) {
            if (event.getType() == Event.Type.LINK_REMOTE_OPEN) {
                links.put(requireNonNull(attaching), event.getLink());
            }
            listener.on(event);
        }
    }

    @Override
    public void handleAttach(Attach attach, Binary payload, Integer channel) {
        super.handleAttach(attach, payload, channel);
        attaching = new Handle(channel, attach.getHandle());
        report();
    }

    @Override
    public void handleDetach(Detach detach, Binary payload, Integer channel) {
        Link link = links.remove(new Handle(channel, detach.getHandle()));
        if (link != null && link.getLocalState() == EndpointState.UNINITIALIZED) {
            link.open();
        }
        // Writes the attach while Proton is still willing to.
        pending();
        super.handleDetach(detach, payload, channel);
        report();
    }
}
