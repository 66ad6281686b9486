package dev.waybill.servicebus;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.azure.core.amqp.exception.AmqpErrorCondition;
import com.azure.messaging.servicebus.ServiceBusClientBuilder;
import com.azure.messaging.servicebus.ServiceBusReceiverAsyncClient;
import com.azure.messaging.servicebus.ServiceBusSenderAsyncClient;
import com.azure.messaging.servicebus.ServiceBusSessionReceiverAsyncClient;
import com.azure.messaging.servicebus.administration.ServiceBusAdministrationAsyncClient;
import com.azure.messaging.servicebus.models.SubQueue;
import dev.waybill.ConfigurationException;
import dev.waybill.servicebus.Faults.Action;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * The SDK's clients for one namespace: an AMQP connection for sending, another for receiving, and management over HTTP.
 * Thread-safe.
 *
 * <p>The SDK wakes its I/O thread through a pipe, which an interrupted thread would close, and the connection with it.
 * So neither the engine's threads nor Reactor's timers call a client themselves. They go through {@link #start} or
 * {@link #run}.
 */
final class Namespace implements AutoCloseable {
    static final Duration CLOSING = Duration.ofSeconds(1);

    private static final Logger LOG = LoggerFactory.getLogger(Namespace.class);

    /** Nobody creates it. The way in which the service refuses it tells whether the credentials are good. */
    private static final String PROBE = "waybill.probe";

    /** Reactor's own schedulers interrupt a subscription's thread if the call ends or is cancelled while it runs. */
    private static final Scheduler UNINTERRUPTED = Schedulers.fromExecutor(Namespace::run);

    private final ClientSettings settings;
    private final ServiceBusClientBuilder sending;
    private final ServiceBusClientBuilder receiving;
    private final ServiceBusAdministrationAsyncClient management;
    private final ServiceBusSenderAsyncClient probe;

    /** A connection ends when its last client is closed. */
    private final Set<AutoCloseable> clients = ConcurrentHashMap.newKeySet();

    private volatile boolean closed;

    Namespace(ClientSettings settings) {
        this.settings = settings;
        this.sending = settings.messaging();
        this.receiving = settings.messaging();
        try {
            this.management = settings.administration().buildAsyncClient();
            this.probe = sender(requireNonNullElse(settings.address().entity(), PROBE));
            receiver(Source.queue(PROBE)); // Opens no link, and keeps the connection between receivers.
        } catch (IllegalArgumentException | IllegalStateException e) {
            close();
            throw new ConfigurationException("The Service Bus SDK refused its settings: " + e.getMessage(), e);
        }
    }

    ClientSettings settings() {
        return settings;
    }

    ServiceBusAdministrationAsyncClient management() {
        return management;
    }

    /** Returns once the service has accepted the credentials, whatever rights they have. */
    void signIn() {
        Action signIn = new Action("sign in to " + settings.address(), "Send, Listen or Manage");
        await(
                signIn,
                management
                        .getNamespaceProperties()
                        .then()
                        .onErrorResume(
                                Faults::isUnauthorized,
                                denied -> probe.createMessageBatch()
                                        .then()
                                        .onErrorComplete(failure -> Faults.classify(failure) == Fault.MISSING
                                                || (Faults.is(failure, AmqpErrorCondition.UNAUTHORIZED_ACCESS)
                                                        && !Faults.isBadToken(failure)))));
    }

    /** Returns if the service answers, if only to refuse. */
    void ping(Duration limit) {
        Action ping = Action.manage("reach " + settings.address());
        await(ping, management.getNamespaceProperties().timeout(limit).onErrorComplete(Faults::isUnauthorized));
    }

    ServiceBusSenderAsyncClient sender(String entity) {
        return track(sending.sender().topicName(entity).buildAsyncClient());
    }

    /** A client that neither settles, renews nor prefetches by itself. */
    ServiceBusReceiverAsyncClient receiver(Source source) {
        var builder = receiving
                .receiver()
                .disableAutoComplete()
                .maxAutoLockRenewDuration(Duration.ZERO)
                .prefetchCount(0);
        String subscription = source.subscription();
        return track((subscription == null
                        ? builder.queueName(source.entity())
                        : builder.topicName(source.entity()).subscriptionName(subscription))
                .subQueue(source.deadLetters() ? SubQueue.DEAD_LETTER_QUEUE : SubQueue.NONE)
                .buildAsyncClient());
    }

    /** Makes a call on a client that receives nothing, and so talks to the entity's management node alone. */
    <V> Mono<V> withoutLink(Source source, Function<ServiceBusReceiverAsyncClient, Mono<V>> call) {
        return sheltered(Mono.using(() -> receiver(source), call, this::release));
    }

    /** Like {@link #receiver}, for an entity with sessions. */
    ServiceBusSessionReceiverAsyncClient sessions(Source source) {
        var builder = receiving
                .sessionReceiver()
                .disableAutoComplete()
                .maxAutoLockRenewDuration(Duration.ZERO)
                .prefetchCount(0);
        String subscription = source.subscription();
        return track((subscription == null
                        ? builder.queueName(source.entity())
                        : builder.topicName(source.entity()).subscriptionName(subscription))
                .buildAsyncClient());
    }

    private <C extends AutoCloseable> C track(C client) {
        clients.add(client);
        if (closed) {
            release(client);
            throw closedFailure();
        }
        return client;
    }

    static TransportException closedFailure() {
        return new TransportException(Fault.UNAVAILABLE, "The connection to Service Bus has been closed.");
    }

    boolean isClosed() {
        return closed;
    }

    /** Closes a client from this class, without blocking. It may be repeated. */
    void release(AutoCloseable client) {
        if (clients.remove(client)) {
            run(() -> {
                try {
                    client.close();
                } catch (Exception e) {
                    LOG.debug("A Service Bus client did not close.", e);
                }
            });
        }
    }

    /** Runs a task that does not block on a thread that nobody interrupts. */
    static void run(Runnable task) {
        Schedulers.parallel().schedule(task);
    }

    /** Like {@link #run}, for tasks that must go one at a time and in order. */
    static Executor inTurn() {
        return Schedulers.fromExecutor(Namespace::run, true).createWorker()::schedule;
    }

    /** Starts a call on a thread that nobody interrupts. */
    static <V> CompletableFuture<V> start(Mono<V> call) {
        return sheltered(call).toFuture();
    }

    private static <V> Mono<V> sheltered(Mono<V> call) {
        return call.subscribeOn(UNINTERRUPTED).cancelOn(UNINTERRUPTED);
    }

    /** Blocks for a call, for the connect timeout at most, and returns its value if it has one. */
    <V> Optional<V> await(Action action, Mono<V> call) {
        CompletableFuture<V> outcome = start(call);
        try {
            return Optional.ofNullable(
                    outcome.get(settings.given().connectTimeout().toNanos(), NANOSECONDS));
        } catch (ExecutionException e) {
            throw action.failed(requireNonNullElse(e.getCause(), e));
        } catch (TimeoutException e) {
            throw action.failed(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw action.failed(e);
        } finally {
            outcome.cancel(false);
        }
    }

    /** Blocks for a call that has a value. */
    <V> V get(Action action, Mono<V> call) {
        return await(action, call.single()).orElseThrow();
    }

    @Override
    public void close() {
        closed = true;
        clients.forEach(this::release);
    }
}
