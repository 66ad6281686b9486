package dev.waybill.testservers.servicebus;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.qpid.proton.Proton;
import org.apache.qpid.proton.engine.Connection;
import org.apache.qpid.proton.engine.Endpoint;
import org.apache.qpid.proton.engine.Event;
import org.apache.qpid.proton.engine.Link;
import org.apache.qpid.proton.engine.Receiver;
import org.apache.qpid.proton.engine.Sasl;
import org.apache.qpid.proton.engine.Sender;
import org.apache.qpid.proton.engine.Session;

/** One AMQP connection: Proton's engine, its links, and what its tokens allow. */
final class AmqpConnection implements Conversation {
    private static final int MAX_FRAME_BYTES = 64 * 1024;
    private static final int MAX_LINKS = 4999;

    final Namespace namespace;

    private final Runnable wantsToWrite;

    private final Connection connection = Proton.connection();
    private final ServerTransport transport = new ServerTransport(connection, this::handle);
    private final Sasl sasl;
    private final Set<ServerLink> links = new LinkedHashSet<>();
    private final Map<String, Keys.Grant> grants = new HashMap<>();
    private final Set<Mailbox> receivedFrom = new HashSet<>();
    private final List<Endpoint> spent = new ArrayList<>();

    AmqpConnection(Namespace namespace, Runnable wantsToWrite) {
        this.namespace = namespace;
        this.wantsToWrite = wantsToWrite;
        transport.setMaxFrameSize(MAX_FRAME_BYTES);
        transport.setEmitFlowEventOnSend(false);
        sasl = transport.sasl();
        sasl.server();
        sasl.setMechanisms("ANONYMOUS");

        transport.bind(connection);
    }

    @Override
    public void receive(ByteBuffer bytes) {
        while (bytes.hasRemaining() && transport.capacity() > 0) {
            int count = Math.min(bytes.remaining(), transport.capacity());
            transport.tail().put(bytes.slice(bytes.position(), count));
            bytes.position(bytes.position() + count);
            transport.process();
            if (sasl.getOutcome() == Sasl.PN_SASL_NONE && sasl.getRemoteMechanisms().length > 0) {
                sasl.done(sasl.getRemoteMechanisms()[0].equals("ANONYMOUS") ? Sasl.PN_SASL_OK : Sasl.PN_SASL_AUTH);
            }
            transport.report();
        }
    }

    @Override
    public ByteBuffer output() {
        int pending = transport.pending();
        // Only now are their last frames written. Proton miscounts references to one that is freed before its first.
        spent.forEach(Endpoint::free);
        spent.clear();
        return pending > 0 ? transport.head() : ByteBuffer.allocate(0);
    }

    @Override
    public void sent(int bytes) {
        transport.pop(bytes);
    }

    @Override
    public boolean isOver() {
        return transport.pending() < 0 || transport.capacity() < 0 || sasl.getOutcome() == Sasl.PN_SASL_AUTH;
    }

    @Override
    public void tick() {
        transport.tick(TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
        flushSoon();
    }

    @Override
    public void ended() {
        List.copyOf(links).forEach(ServerLink::close);
        receivedFrom.forEach(
                mailbox -> mailbox.dropLocks(holder -> holder.connection().equals(this)));
    }

    void flushSoon() {
        wantsToWrite.run();
    }

    void grant(Keys.Grant grant) {
        grants.put(grant.scope(), grant);
    }

    boolean allows(Right right, String path) {
        return grants.values().stream().anyMatch(grant -> grant.allows(right, path));
    }

    void require(Right right, String path) {
        if (!allows(right, path)) {
            throw Keys.lacking(right, path);
        }
    }

    /** Notes that it may come to hold locks there. */
    void receivesFrom(Mailbox mailbox) {
        receivedFrom.add(mailbox);
    }

    Optional<ReplyLink> replyLink(String address) {
        return links.stream()
                .filter(ReplyLink.class::isInstance)
                .map(ReplyLink.class::cast)
                .filter(link -> link.leadsTo(address))
                .reduce((older, newer) -> newer);
    }

    void forget(ServerLink link) {
        links.remove(link);
    }

    private void handle(Event event) {
        switch (event.getType()) {
            case CONNECTION_REMOTE_OPEN -> {
                connection.setContainer("service-bus-stand-in");
                connection.open();
            }
            case CONNECTION_REMOTE_CLOSE -> {
                ended();
                connection.close();
            }
            case SESSION_REMOTE_OPEN -> event.getSession().open();
            case SESSION_REMOTE_CLOSE -> {
                Session session = event.getSession();
                links.stream().filter(link -> link.belongsTo(session)).toList().forEach(ServerLink::close);
                session.close();
                spent.add(session);
            }
            case LINK_REMOTE_OPEN -> attach(event.getLink());
            case LINK_REMOTE_CLOSE, LINK_REMOTE_DETACH -> {
                if (event.getLink().getContext() instanceof ServerLink link) {
                    link.close();
                }
                spent.add(event.getLink());
            }
            case LINK_FLOW -> {
                if (event.getLink().getContext() instanceof ServerLink link) {
                    link.onFlow();
                }
            }
            case DELIVERY -> {
                if (event.getLink().getContext() instanceof ServerLink link) {
                    link.onDelivery(event.getDelivery());
                }
            }
            default -> {}
        }
    }

    private void attach(Link proton) {
        ServerLink link = linkFor(proton);
        proton.setContext(link);
        links.add(link);
        try {
            if (links.size() > MAX_LINKS) {
                throw Refusal.Reason.QUOTA_EXCEEDED.because("A connection can have at most " + MAX_LINKS + " links.");
            }
            link.attach();
        } catch (Refusal refusal) {
            link.evict(refusal);
        }
    }

    private ServerLink linkFor(Link link) {
        boolean isNode = RequestLink.isNode(ServerLink.addressOf(link));
        if (link instanceof Sender sender) {
            return isNode ? new ReplyLink(this, sender) : new ConsumerLink(this, sender);
        }
        return isNode ? new RequestLink(this, (Receiver) link) : new ProducerLink(this, (Receiver) link);
    }
}
