package dev.waybill.core.feature.request;

import dev.waybill.BrokerAccessException;
import dev.waybill.BrokerClosedException;
import dev.waybill.ConfigurationException;
import dev.waybill.ReplyInboxUnavailableException;
import dev.waybill.StartAt;
import dev.waybill.Window;
import dev.waybill.core.handle.Services;
import dev.waybill.core.receive.Eviction;
import dev.waybill.core.receive.Held;
import dev.waybill.core.receive.Pump;
import dev.waybill.core.receive.Shard;
import dev.waybill.core.receive.Sink;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.runtime.Memo;
import dev.waybill.core.topology.Faults;
import dev.waybill.core.wire.Headers;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.ReceiverSpec;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/**
 * Matches replies to the calls that wait for them. Instances of one name may share the inbox, so a reply that nobody
 * here waits for is another's, or late.
 */
final class Inbox implements Sink {
    private static final Window WINDOW = new Window(4_000, 8 << 20);

    private final Services services;
    private final ConcurrentMap<String, CompletableFuture<Delivery>> calls = new ConcurrentHashMap<>();
    private final Memo<Destination, Pump> pump = new Memo<>();
    private final Destination topic;
    private volatile boolean closed;

    Inbox(Services services, String caller) {
        this.services = services;
        this.topic = services.names().inbox(caller);
    }

    /** Blocks, on first use, until replies are sure to be received. */
    void open() {
        if (pump.peek(topic) == null) {
            Pump started = pump.get(topic, this::openOrExplain);
            if (closed) {
                started.stop();
            }
        }
    }

    private Pump openOrExplain() {
        try {
            return Faults.translating(this::startPump);
        } catch (ConfigurationException | BrokerAccessException e) {
            throw new ReplyInboxUnavailableException(e);
        }
    }

    private Pump startPump() {
        services.topology().declare(topic, null, StartAt.latest());
        Pump started = new Pump(
                services.transport(),
                services.topology(),
                new ReceiverSpec(topic, null, StartAt.latest(), WINDOW),
                this,
                new Pump.Listener() {},
                Pump.Upkeep.RECREATES,
                Pump.Settling.BY_ACKNOWLEDGING);
        started.start(services.scheduler());
        try {
            started.awaitAttached(Deadline.after(services.settings().connectTimeout()));
            return started;
        } catch (RuntimeException e) {
            started.stop();
            throw e;
        }
    }

    /** A call's reply. It completes on the pump's thread; completing it otherwise ends the call. */
    CompletableFuture<Delivery> expect(String call) {
        CompletableFuture<Delivery> reply = new CompletableFuture<>();
        calls.put(call, reply);
        Futures.whenDone(reply, (delivery, failure) -> calls.remove(call));
        if (closed) {
            failAll();
        }
        return reply;
    }

    @Override
    public void admit(List<Held> replies) {
        for (Held reply : replies) {
            Headers.text(reply.delivery().header(CallHeaders.CALL))
                    .map(calls::get)
                    .ifPresent(call -> call.complete(reply.delivery()));
            reply.finish();
        }
    }

    @Override
    public int concurrency() {
        return WINDOW.messages();
    }

    @Override
    public Eviction evict(Set<Shard> shards) {
        return Eviction.ofNone();
    }

    Optional<String> problem() {
        return Optional.ofNullable(pump.peek(topic)).flatMap(Pump::problem);
    }

    void close(Deadline deadline) {
        closed = true;
        Pump running = pump.peek(topic);
        if (running != null) {
            running.stop();
            running.awaitStopped(deadline);
        }
        failAll();
    }

    private void failAll() {
        calls.values()
                .forEach(call -> call.completeExceptionally(
                        new BrokerClosedException(services.settings().name())));
    }
}
