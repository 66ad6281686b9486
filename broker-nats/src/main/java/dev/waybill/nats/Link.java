package dev.waybill.nats;

import static dev.waybill.spi.Text.quote;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.waybill.nats.socket.RawHeadersPort;
import dev.waybill.spi.Causes;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import io.nats.client.AuthenticationException;
import io.nats.client.Connection;
import io.nats.client.ConnectionListener;
import io.nats.client.Dispatcher;
import io.nats.client.ErrorListener;
import io.nats.client.Message;
import io.nats.client.MessageHandler;
import io.nats.client.Nats;
import io.nats.client.Options;
import io.nats.client.Subscription;
import io.nats.client.impl.Headers;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One TCP connection, which never reconnects. The client's own reconnection sends what was still queued after what the
 * old socket swallowed, so a later message or acknowledgement would land without an earlier one. Of what is written to
 * a link, the server sees an unbroken start. Thread-safe.
 */
final class Link implements ErrorListener {
    private static final Logger LOG = LoggerFactory.getLogger(Link.class);
    private static final Pattern VIOLATION =
            Pattern.compile("Permissions Violation for (Publish|Subscription) to \"([^\"]*)\"");

    private final Map<String, Request> requests = new ConcurrentHashMap<>();
    private final Map<String, TransportException> deniedSubscriptions = new ConcurrentHashMap<>();
    private final CompletableFuture<TransportException> death = new CompletableFuture<>();
    private final AtomicLong numbers = new AtomicLong();
    private final AtomicBoolean warned = new AtomicBoolean();
    private final Connection connection;
    private final Dispatcher dispatcher;
    private final String replies;
    private final ExecutorService callbacks;
    private volatile @Nullable Throwable lastTrouble;

    /** Hears the outcome of a request once, on a thread that it must not block. */
    interface Reply {
        /** The answer, which is a status message if nobody listens on the subject. */
        void answered(Message answer);

        void failed(TransportException why);
    }

    private record Request(String subject, Reply reply) {}

    /**
     * Connects.
     *
     * @param callbacks has one thread
     */
    Link(Options.Builder options, ExecutorService callbacks) throws IOException, InterruptedException {
        this.callbacks = callbacks;
        try {
            connection = Nats.connect(options.noReconnect()
                    .dataPortType(RawHeadersPort.class.getName())
                    // Unlimited, since the engine's windows bound it and a send must not block.
                    .maxMessagesInOutgoingQueue(0)
                    .callbackExecutor(callbacks)
                    .errorListener(this)
                    .connectionListener((from, event) -> onEvent(event))
                    .build());
        } catch (IOException e) {
            awaitListener(); // Only the listener hears the reason.
            Throwable reason = lastTrouble;
            throw reason == null || e instanceof AuthenticationException ? e : new IOException(reason);
        }
        try {
            replies = connection.createInbox() + ".";
            dispatcher = connection.createDispatcher();
            dispatcher.setPendingLimits(0, 0);
            dispatcher.subscribe(replies + "*", this::onAnswer);
        } catch (IllegalStateException e) {
            throw new IOException("The connection ended at once", e);
        }
    }

    boolean isUp() {
        return !death.isDone();
    }

    /** Completes with the reason when the link has ended. */
    CompletableFuture<TransportException> death() {
        return death;
    }

    /** The most bytes of headers and body that the server takes. */
    int maxPayload() {
        return (int) connection.getMaxPayload();
    }

    boolean isOlderThan(String version) {
        return connection.getServerInfo().isOlderThanVersion(version);
    }

    /** The servers that the cluster last announced. Earlier ones may be gone for good. */
    Collection<String> servers() {
        return connection.getOptions().isIgnoreDiscoveredServers()
                ? List.of()
                : connection.getServerInfo().getConnectURLs();
    }

    /** A subject that nobody else listens on. */
    String newInbox() {
        return connection.createInbox();
    }

    /** Queues a message, which is lost if the link ends. */
    void publish(String subject, @Nullable String replyTo, @Nullable Headers headers, byte @Nullable [] body) {
        try {
            connection.publish(subject, replyTo, headers, body);
        } catch (IllegalStateException e) {
            die(); // Nothing may follow a message that was dropped.
        }
    }

    /** Sends a request that waits until it is answered or forgotten, or the link ends. */
    void request(String subject, @Nullable Headers headers, byte @Nullable [] body, Reply reply) {
        send(replies + numbers.incrementAndGet(), new Request(subject, reply), headers, body);
    }

    /** Sends a request whose future fails with a {@link TransportException}, after the timeout at the latest. */
    CompletableFuture<Message> request(
            String subject, @Nullable Headers headers, byte @Nullable [] body, Duration timeout) {
        CompletableFuture<Message> outcome = new CompletableFuture<>();
        String replyTo = replies + numbers.incrementAndGet();
        Reply reply = new Reply() {
            @Override
            public void answered(Message answer) {
                outcome.complete(answer);
            }

            @Override
            public void failed(TransportException why) {
                outcome.completeExceptionally(why);
            }
        };
        send(replyTo, new Request(subject, reply), headers, body);
        return outcome.orTimeout(timeout.toNanos(), NANOSECONDS).exceptionally(failure -> {
            requests.remove(replyTo);
            throw failure instanceof TransportException known
                    ? known
                    : new TransportException(
                            Fault.UNAVAILABLE,
                            "NATS did not answer %s within %s.".formatted(quote(subject), Text.of(timeout)));
        });
    }

    /** Stops waiting for some answers. */
    void forget(Predicate<Reply> which) {
        requests.values().removeIf(request -> which.test(request.reply()));
    }

    /**
     * Listens on a subject, and returns the way to stop. All of a link's handlers and replies run on one thread, in the
     * order of arrival.
     */
    Runnable subscribe(String subject, MessageHandler handler) {
        try {
            Subscription subscription = dispatcher.subscribe(subject, handler);
            return () -> {
                try {
                    dispatcher.unsubscribe(subscription);
                } catch (IllegalStateException e) {
                    // It has ended already, by itself or with the link.
                }
            };
        } catch (IllegalStateException e) {
            die();
            return () -> {};
        }
    }

    /** Throws if the server has refused a subscription to the subject. Call it after a round trip. */
    void checkSubscription(String subject) {
        awaitListener();
        TransportException denial = deniedSubscriptions.get(subject);
        if (denial != null) {
            throw denial;
        }
    }

    /**
     * Stops a subscription, and returns some of what its handler heard together with all that was on its way. Merely
     * unsubscribing would drop those.
     *
     * @param roundTrip waits for the answer to any request
     */
    List<Message> drain(String subject, Runnable unsubscribe, Runnable roundTrip, Duration timeout) {
        try {
            Subscription twin = connection.subscribe(subject);
            try {
                roundTrip.run();
            } finally {
                unsubscribe.run();
                var unused = twin.drain(timeout);
            }
            List<Message> rest = new ArrayList<>();
            for (long left = twin.getPendingMessageCount(); left > 0; left--) {
                Optional.ofNullable(twin.nextMessage(timeout)).ifPresent(rest::add);
            }
            return rest;
        } catch (RuntimeException e) {
            if (connection.getStatus() == Connection.Status.CONNECTED) {
                throw e;
            }
            return List.of(); // A client that has closed throws in several ways.
        } catch (InterruptedException e) {
            throw Faults.interrupted(e);
        }
    }

    void close() {
        die();
        disconnect(connection);
    }

    /** Closes a connection even on an interrupted thread, where the client would stop half-way. */
    static void disconnect(Connection connection) {
        boolean interrupted = Thread.interrupted();
        try {
            connection.close();
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void exceptionOccurred(Connection from, Exception trouble) {
        if (lastTrouble == null || Causes.of(trouble).anyMatch(IOException.class::isInstance)) {
            lastTrouble = trouble;
        }
    }

    /** The server reports a missing right apart from the request, which it leaves unanswered. */
    @Override
    public void errorOccurred(Connection from, String error) {
        Matcher violation = VIOLATION.matcher(error);
        if (!violation.find()) {
            lastTrouble = new IOException(error);
            return;
        }
        String subject = violation.group(2);
        boolean publish = violation.group(1).equals("Publish");
        TransportException denial = new TransportException(
                Fault.DENIED,
                "NATS denied this user the right to %s to %s. Grant it."
                        .formatted(publish ? "publish" : "subscribe", Text.printable(subject)));
        if (warned.compareAndSet(false, true)) { // A reply or an announcement has nobody else to tell.
            LOG.warn("{}", denial.getMessage());
        }
        if (publish) {
            fail(request -> request.subject().equals(subject), denial);
        } else if (subject.equals(replies + "*")) {
            end(denial);
        } else {
            deniedSubscriptions.put(subject, denial);
        }
    }

    private void awaitListener() {
        Faults.await(CompletableFuture.supplyAsync(() -> true, callbacks));
    }

    private void send(String replyTo, Request request, @Nullable Headers headers, byte @Nullable [] body) {
        requests.put(replyTo, request);
        TransportException refusal = death.getNow(null);
        if (refusal == null) {
            try {
                publish(request.subject(), replyTo, headers, body);
                return;
            } catch (IllegalArgumentException e) {
                refusal = new TransportException(Fault.REFUSED, "The NATS client refused it: " + Faults.words(e), e);
            }
        }
        if (requests.remove(replyTo) != null) {
            request.reply().failed(refusal);
        }
    }

    private void onAnswer(Message answer) {
        Request request = requests.remove(answer.getSubject());
        if (request != null) {
            request.reply().answered(answer);
        }
    }

    /** While connecting, the client reports each server that it gives up as a disconnection. */
    private void onEvent(ConnectionListener.Events event) {
        if (event == ConnectionListener.Events.CLOSED) {
            die();
        }
    }

    private void die() {
        Throwable trouble = lastTrouble;
        String reason = trouble == null ? "" : " (" + Faults.words(trouble) + ")";
        end(new TransportException(Fault.UNAVAILABLE, "The connection to NATS has ended" + reason + ".", trouble));
    }

    private void end(TransportException why) {
        death.complete(why);
        fail(request -> true, death.join());
    }

    private void fail(Predicate<Request> which, TransportException why) {
        requests.forEach((replyTo, request) -> {
            if (which.test(request) && requests.remove(replyTo) != null) {
                request.reply().failed(why);
            }
        });
    }
}
