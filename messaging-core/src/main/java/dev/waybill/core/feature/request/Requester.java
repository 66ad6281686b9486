package dev.waybill.core.feature.request;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.Endpoint;
import dev.waybill.Header;
import dev.waybill.MessageBroker;
import dev.waybill.Outgoing;
import dev.waybill.RemoteHandlerException;
import dev.waybill.RequestOptions;
import dev.waybill.RequestTimeoutException;
import dev.waybill.core.handle.Services;
import dev.waybill.core.runtime.Budget;
import dev.waybill.core.runtime.Failures;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.runtime.Scheduler;
import dev.waybill.core.send.Draft;
import dev.waybill.core.topology.Faults;
import dev.waybill.core.wire.Codecs;
import dev.waybill.core.wire.Headers;
import dev.waybill.core.wire.Ids;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.TransportException;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The calling side. A call holds no thread while it waits, unless its caller chooses to block. */
public final class Requester {
    private final Services services;
    private final Inbox inbox;
    private final Budget unanswered;
    private final Header replyTo;

    /** A requester that opens its inbox on first use. */
    public Requester(Services services) {
        this.services = services;
        String name = services.settings().name();
        String caller = services.transport().hasPrivateInboxes()
                ? name + "." + HexFormat.of().toHexDigits(new SecureRandom().nextLong())
                : name;
        this.inbox = new Inbox(services, caller);
        this.unanswered = new Budget(services.settings().sendWindow());
        this.replyTo = Header.of(CallHeaders.REPLY_TO, caller);
    }

    /** See {@link MessageBroker#request}. */
    public <Q, R> R request(Endpoint<Q, R> endpoint, Q question, RequestOptions options) {
        CompletableFuture<Delivery> reply = call(endpoint, question, options);
        try {
            return read(endpoint, services.scheduler().join(reply));
        } catch (InterruptedException e) {
            reply.cancel(false);
            throw Failures.interrupted("waiting for a reply from " + endpoint.name(), e);
        }
    }

    /** See {@link MessageBroker#requestAsync}. */
    public <Q, R> CompletableFuture<R> requestAsync(Endpoint<Q, R> endpoint, Q question, RequestOptions options) {
        CompletableFuture<R> answer = new CompletableFuture<>();
        CompletableFuture<Delivery> reply = Futures.capture(() -> call(endpoint, question, options));
        Futures.whenDone(
                reply,
                (delivery, failure) -> services.callbacks().execute(() -> {
                    try {
                        Futures.settle(answer, failure == null ? read(endpoint, delivery) : null, failure);
                    } catch (RuntimeException | Error e) {
                        answer.completeExceptionally(e);
                    }
                }));
        unanswered.awaitRoom(timeout(options));
        return answer;
    }

    private <Q> CompletableFuture<Delivery> call(Endpoint<Q, ?> endpoint, Q question, RequestOptions options) {
        Destination requests = prepare(endpoint, requireNonNull(question, "question"));
        Duration timeout = timeout(options);
        long now = services.scheduler().millis();
        String call = Ids.next(now);
        List<Header> own = List.of(
                Header.of(CallHeaders.CALL, call),
                replyTo,
                Header.of(
                        Headers.EXPIRY, Instant.ofEpochMilli(now).plus(timeout).toString()));
        Draft<Q> draft = Draft.of(Outgoing.Kind.REQUEST, endpoint.requests(), question, options.message(), own, now);

        CompletableFuture<Delivery> reply = inbox.expect(call);
        Scheduler.Timer timer = services.scheduler()
                .schedule(
                        timeout,
                        () -> reply.completeExceptionally(new RequestTimeoutException(endpoint.name(), timeout)));
        unanswered.take(0);
        Futures.whenDone(reply, (delivery, failure) -> {
            timer.cancel();
            unanswered.release(0);
        });
        Futures.whenDone(services.publisher().send(requests, draft), (receipt, failure) -> {
            if (failure != null) {
                reply.completeExceptionally(failure);
            }
        });
        services.forwarder().awaitRoom(timeout);
        return reply;
    }

    /** Does what may be slow on first use, before the call's time starts to run. */
    private <Q> Destination prepare(Endpoint<Q, ?> endpoint, Q question) {
        Destination requests = services.names().requests(endpoint.name());
        try {
            services.forwarder().checkOpen();
            services.validation().check(endpoint.requests(), question);
            inbox.open();
            services.topology().layout(requests);
            return requests;
        } catch (TransportException e) {
            throw Faults.translate(e);
        } catch (InterruptedException e) {
            throw Failures.interrupted("validating a request for " + endpoint.name(), e);
        }
    }

    private Duration timeout(RequestOptions options) {
        return options.timeout().orElse(services.settings().requestTimeout());
    }

    private <R> R read(Endpoint<?, R> endpoint, Delivery reply) {
        Optional<String> error = Headers.text(reply.headers(), CallHeaders.ERROR);
        if (error.isPresent()) {
            String text = new String(requireNonNullElse(reply.body(), new byte[0]), UTF_8);
            throw new RemoteHandlerException(endpoint.name(), text, error.get().equals(CallHeaders.PERMANENT));
        }
        return Codecs.decode(services.codecs().of(endpoint.replies()), reply.body(), endpoint.replies());
    }

    /** What keeps replies from being received. */
    public Optional<String> problem() {
        return inbox.problem();
    }

    /** Closes the inbox, and fails the calls that still wait. */
    public void close(Deadline deadline) {
        inbox.close(deadline);
    }
}
