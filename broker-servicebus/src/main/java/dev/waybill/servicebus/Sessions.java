package dev.waybill.servicebus;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.azure.core.amqp.exception.AmqpErrorCondition;
import com.azure.messaging.servicebus.ServiceBusReceiverAsyncClient;
import com.azure.messaging.servicebus.ServiceBusSessionReceiverAsyncClient;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/**
 * Takes and gives up session locks for a whole transport. Thread-safe.
 *
 * <p>The SDK names a link after its session, and so would give a second receiver on this connection the first one's
 * link instead of a refusal. Nor can it call off a request: the lock would still be granted, to nobody. So no request
 * is ever cancelled, and a lock that comes too late is given up.
 */
final class Sessions {
    private static final Logger LOG = LoggerFactory.getLogger(Sessions.class);

    /** Closing a session blocks. Its threads end when they have been idle for a moment. */
    private static final Executor CLOSER =
            new ThreadPoolExecutor(0, Integer.MAX_VALUE, 3, TimeUnit.SECONDS, new SynchronousQueue<>(), task -> {
                Thread thread = new Thread(task, "waybill-servicebus-closer");
                thread.setDaemon(true);
                return thread;
            });

    private final Namespace namespace;
    private final Map<Source, ServiceBusSessionReceiverAsyncClient> clients = new ConcurrentHashMap<>();
    private final Set<Name> taken = ConcurrentHashMap.newKeySet();

    /** Requests for any session that their receivers have left behind, for the next to take over. */
    private final Map<Source, Request> orphans = new ConcurrentHashMap<>();

    private record Name(Source source, String session) {}

    Sessions(Namespace namespace) {
        this.namespace = namespace;
    }

    /** A session's lock, and its link. */
    final class Lock {
        private final ServiceBusReceiverAsyncClient client;
        private final @Nullable Name name;
        private final AtomicBoolean releasing = new AtomicBoolean();
        private final CompletableFuture<Boolean> released = new CompletableFuture<>();

        private Lock(ServiceBusReceiverAsyncClient client, @Nullable Name name) {
            this.client = client;
            this.name = name;
        }

        ServiceBusReceiverAsyncClient client() {
            return client;
        }

        /** Gives it up, which hands back its unsettled messages in order. It may be repeated. */
        CompletableFuture<Boolean> release() {
            if (!releasing.getAndSet(true)) {
                CLOSER.execute(() -> {
                    try {
                        client.close();
                    } catch (RuntimeException e) {
                        LOG.debug("A session's link did not close, and its lock is left to lapse.", e);
                    } finally {
                        if (name != null) {
                            taken.remove(name);
                        }
                        released.complete(true);
                    }
                });
            }
            return released;
        }
    }

    /** A wait for any session that has messages and no owner. It has no time limit. */
    final class Request {
        private final Source source;
        private final CompletableFuture<Lock> outcome;

        private Request(Source source) {
            this.source = source;
            this.outcome = Namespace.start(
                    Mono.defer(() -> client(source).acceptNextSession()).map(client -> new Lock(client, null)));
        }

        CompletableFuture<Lock> outcome() {
            return outcome;
        }

        /** Its receiver has no more use for it. */
        void disown() {
            boolean kept = orphans.putIfAbsent(source, this) == null;
            var unused = outcome.whenComplete((lock, failure) -> {
                if ((!kept || orphans.remove(source, this)) && lock != null) {
                    var ignored = lock.release();
                }
            });
        }
    }

    Request next(Source source) {
        Request orphan = orphans.remove(source);
        return orphan != null ? orphan : new Request(source);
    }

    /** The lock of that session, or nothing if another has it. */
    Mono<Lock> accept(Source source, String session) {
        Name name = new Name(source, session);
        return Mono.create(sink -> {
            if (!taken.add(name)) {
                sink.success();
                return;
            }
            CompletableFuture<Lock> outcome =
                    Namespace.start(Mono.defer(() -> client(source).acceptSession(session))
                            .map(client -> new Lock(client, name))
                            .doOnError(failure -> taken.remove(name)));
            sink.onCancel(() -> {
                var unused = outcome.thenCompose(Lock::release);
            });
            var unused = outcome.whenComplete((lock, failure) -> {
                if (failure == null || Faults.is(failure, AmqpErrorCondition.SESSION_CANNOT_BE_LOCKED)) {
                    sink.success(lock);
                } else {
                    sink.error(failure);
                }
            });
        });
    }

    /** Locks a session for the time of some work that has a value. It has none itself if another has the lock. */
    <V> Mono<V> visit(Source source, String session, Function<ServiceBusReceiverAsyncClient, Mono<V>> work) {
        return Mono.usingWhen(
                accept(source, session),
                lock -> work.apply(lock.client()),
                lock -> Mono.fromFuture(lock.release(), true));
    }

    /** A session's state as text, which is empty if it has none. */
    static Mono<String> state(ServiceBusReceiverAsyncClient session) {
        return session.getSessionState().map(bytes -> new String(bytes, UTF_8)).defaultIfEmpty("");
    }

    private ServiceBusSessionReceiverAsyncClient client(Source source) {
        return clients.computeIfAbsent(source, namespace::sessions);
    }
}
