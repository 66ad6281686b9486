package dev.waybill.testservers.servicebus;

import dev.waybill.testservers.Ports;
import dev.waybill.testservers.TestServer;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;

/**
 * A stand-in for a Service Bus namespace, in this JVM. One loopback port serves both AMQP and the management API, in
 * plain text. The SDK's administration client ignores the port and scheme of a connection string, so it needs a
 * pipeline policy that sets them.
 *
 * <p>Any thread may call any method. Each blocks until it has taken effect, and works on a killed server too.
 */
public final class ServiceBusServer implements TestServer {
    private final Namespace namespace = new Namespace();
    private final EventLoop loop = new EventLoop(namespace);
    private final int port = Ports.free();

    private ServiceBusServer() {}

    /** Starts an empty namespace. */
    public static ServiceBusServer start() {
        ServiceBusServer server = new ServiceBusServer();
        try {
            server.restart();
        } catch (RuntimeException e) {
            server.close();
            throw e;
        }
        return server;
    }

    /** Starts an empty namespace, which is the same for every tuning. */
    public static ServiceBusServer start(Tuning tuning) {
        return start();
    }

    /** A connection string whose key has every right. */
    @Override
    public String url() {
        return url(Right.MANAGE);
    }

    /** A connection string whose key has only these rights. */
    public String url(Right first, Right... more) {
        Keys.Key key = key(first, more);
        return "Endpoint=sb://" + Ports.HOST + ":" + port + ";SharedAccessKeyName=" + key.name() + ";SharedAccessKey="
                + key.secret() + ";UseDevelopmentEmulator=true";
    }

    /** A token with these rights, for a {@code TokenCredential} to hand out. It never expires. */
    public String bearerToken(Right first, Right... more) {
        return key(first, more).bearerToken();
    }

    /** The port of both protocols. */
    public int port() {
        return port;
    }

    /** Drops every connection, with its locks, and refuses new ones. Entities and messages stay. */
    @Override
    public void kill() {
        run(loop::stopListening);
    }

    @Override
    public void restart() {
        run(() -> {
            loop.stopListening();
            loop.listen(port);
        });
    }

    @Override
    public void close() {
        loop.stop();
    }

    /** Drops every connection, with its locks, and goes on accepting new ones. */
    public void dropConnections() {
        run(loop::dropConnections);
    }

    /** How many AMQP connections are open. */
    public int connections() {
        return loop.call(loop::amqpConnections);
    }

    /**
     * Lets time pass for all that is now under way: locks, waits for a session, times to live, schedules and idleness.
     * Tokens and the times that clients are told keep to the wall clock.
     */
    public void advance(Duration time) {
        if (time.isNegative()) {
            throw new IllegalArgumentException("The clock cannot go back, but was asked to move by " + time + ".");
        }
        run(() -> namespace.timeline.advance(time.toMillis()));
    }

    /**
     * Refuses the next few requests of a kind, which then have no effect. It replaces any earlier plan for that kind.
     */
    public void failNext(Operation operation, int times, Fault fault) {
        run(() -> namespace.faults.failNext(operation, times, fault));
    }

    /** Refuses every request of a kind until {@link #heal()}. */
    public void failAll(Operation operation, Fault fault) {
        run(() -> namespace.faults.failAll(operation, fault));
    }

    /** Ends all injected faults. */
    public void heal() {
        run(namespace.faults::heal);
    }

    /** How many requests of a kind have come, refused ones included. */
    public long count(Operation operation) {
        return loop.call(() -> namespace.faults.count(operation));
    }

    /** Makes an existing queue or topic full at this size, where Azure's smallest limit is a gigabyte. */
    public void limitSize(String queueOrTopic, long bytes) {
        run(() -> namespace.destination(queueOrTopic).intake.limitSize(bytes));
    }

    /** The paths of all entities, in order. That of a subscription is {@code topic/subscriptions/name}. */
    public List<String> entities() {
        return loop.call(
                () -> namespace.all().stream().map(entity -> entity.path).toList());
    }

    /** The entity at a path, in any letter case. Looking does not count as using it. */
    public Optional<EntityView> entity(String path) {
        return loop.call(() -> namespace.find(path).map(Entity::view));
    }

    private Keys.Key key(Right first, Right... more) {
        return loop.call(() -> namespace.keys.with(EnumSet.of(first, more)));
    }

    private void run(Action action) {
        loop.call(() -> {
            action.run();
            return true;
        });
    }

    private interface Action {
        void run() throws IOException;
    }
}
