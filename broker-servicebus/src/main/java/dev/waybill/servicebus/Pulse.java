package dev.waybill.servicebus;

import static java.util.Objects.requireNonNull;

import com.azure.messaging.servicebus.ServiceBusReceiverAsyncClient;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Notices that the receiving connection is down. The SDK reconnects a link without sessions for ever and says nothing,
 * so the receivers take turns to ask the service a question. Thread-safe.
 */
final class Pulse {
    private static final Duration PERIOD = Duration.ofSeconds(2);
    private static final Duration PATIENCE = Duration.ofSeconds(8);

    private final AtomicReference<Deadline> due = new AtomicReference<>(Deadline.after(PERIOD));
    private final Set<Signal> listeners = ConcurrentHashMap.newKeySet();

    /** Looks past the last message, which takes the Listen right and moves nothing. */
    static Mono<Void> beat(ServiceBusReceiverAsyncClient client) {
        return Flux.defer(() -> client.peekMessages(1, Long.MAX_VALUE)).then();
    }

    void add(Signal listener) {
        listeners.add(listener);
    }

    void remove(Signal listener) {
        listeners.remove(listener);
    }

    /** Whether the caller should {@link #check} now. */
    boolean takeTurn() {
        Deadline turn = requireNonNull(due.get());
        return turn.hasPassed() && due.compareAndSet(turn, Deadline.after(PERIOD));
    }

    /** Silence fails every listener, and a lasting refusal fails the one who asked. */
    void check(Feed feed, Signal asker) {
        Faults.Action listen = Faults.Action.listen(feed.source());
        Namespace.run(() -> beat(feed.client()).timeout(PATIENCE).subscribe(null, failure -> {
            if (failure instanceof TimeoutException && listeners.contains(asker)) {
                TransportException silence = new TransportException(
                        Fault.UNAVAILABLE, "Service Bus has not answered for " + Text.of(PATIENCE) + ".");
                listeners.forEach(listener -> listener.fail(silence));
            } else if (Faults.classify(failure) != Fault.UNAVAILABLE) {
                asker.fail(listen.failed(failure));
            }
        }));
    }
}
