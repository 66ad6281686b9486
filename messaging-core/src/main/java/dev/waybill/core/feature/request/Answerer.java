package dev.waybill.core.feature.request;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.Endpoint;
import dev.waybill.Header;
import dev.waybill.InvalidMessageException;
import dev.waybill.Message;
import dev.waybill.MessagingException;
import dev.waybill.Outgoing;
import dev.waybill.PublishOptions;
import dev.waybill.RespondOptions;
import dev.waybill.Responder;
import dev.waybill.StartAt;
import dev.waybill.Topic;
import dev.waybill.Window;
import dev.waybill.core.dispatch.Job;
import dev.waybill.core.dispatch.Processor;
import dev.waybill.core.handle.Attempt;
import dev.waybill.core.handle.Feed;
import dev.waybill.core.handle.Invoker;
import dev.waybill.core.handle.LiveSubscription;
import dev.waybill.core.handle.Services;
import dev.waybill.core.receive.Pump;
import dev.waybill.core.runtime.Failures;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.runtime.Observers;
import dev.waybill.core.send.Draft;
import dev.waybill.core.wire.Headers;
import dev.waybill.spi.Causes;
import dev.waybill.spi.Destination;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.Text;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The responding side: one attempt at each request, and one reply.
 *
 * @param <Q> the request type
 * @param <R> the reply type
 */
public final class Answerer<Q, R> implements Processor {
    private static final int LONGEST_ERROR = 2_000;
    private static final Window WINDOW = new Window(4_000, 32 << 20);

    private final Services services;
    private final Endpoint<Q, R> endpoint;
    private final Invoker invoker;
    private final Responder<Q, R> responder;
    private final Topic<String> errors;

    /** Where one request's reply goes. */
    private record Caller(Destination inbox, Header call) {}

    private Answerer(Services services, Endpoint<Q, R> endpoint, Invoker invoker, Responder<Q, R> responder) {
        this.services = services;
        this.endpoint = endpoint;
        this.invoker = invoker;
        this.responder = requireNonNull(responder, "responder");
        this.errors = Topic.text(endpoint.name());
    }

    /** A responder that reads nothing yet. */
    public static <Q, R> LiveSubscription subscription(
            Services services, Endpoint<Q, R> endpoint, RespondOptions options, Responder<Q, R> responder) {
        return LiveSubscription.responder(
                services, endpoint.name(), options, invoker -> new Answerer<>(services, endpoint, invoker, responder));
    }

    /** What a responder reads. */
    public static Feed feed(Services services, Endpoint<?, ?> endpoint) {
        Destination requests = services.names().requests(endpoint.name());
        return new Feed(
                new ReceiverSpec(requests, requests.name(), StartAt.earliest(), WINDOW),
                services.codecs().source(endpoint.requests(), Optional.empty()),
                Pump.Upkeep.RECREATES,
                Optional.empty());
    }

    @Override
    public void process(List<Job> jobs) {
        Job job = jobs.get(0);
        if (!invoker.passGate(job)) {
            return;
        }
        job.finish();
        List<Header> headers = job.held().delivery().headers();
        if (Headers.time(headers, Headers.EXPIRY)
                .filter(expiry -> !expiry.isAfter(services.now()))
                .isPresent()) {
            return;
        }
        Attempt<Q> attempt = new Attempt<>(job);
        Optional<String> replyTo = CallHeaders.caller(headers);
        Header call = Header.last(headers, CallHeaders.CALL);
        if (replyTo.isEmpty() || call == null) {
            services.observers()
                    .onDispatchError(
                            attempt.message(),
                            new InvalidMessageException(
                                    "The request names no inbox and call to reply to, so it was skipped."));
        } else {
            answer(attempt, new Caller(services.names().inbox(replyTo.get()), call));
        }
    }

    private void answer(Attempt<Q> attempt, Caller caller) {
        Message<Q> request = attempt.message();
        AtomicReference<@Nullable R> answer = new AtomicReference<>();
        invoker.invoke(List.of(attempt), request, call -> answer.set(responder.respond(call.message())));
        attempt.report(attempt.succeeded(), services.observers());
        Throwable failure = attempt.failure();
        Thread.interrupted();
        if (attempt.job().isCutOff()) {
            return;
        }
        R reply = answer.get();
        if (failure != null || reply == null) {
            refuse(
                    request,
                    caller,
                    requireNonNullElse(
                            failure,
                            new MessagingException(
                                    "There is no reply: the responder returned null, or a behaviour did not call it.")));
            return;
        }
        // A reply that cannot be encoded, or is too large, becomes an error instead of a timeout.
        send(
                request,
                caller.inbox(),
                endpoint.replies(),
                reply,
                List.of(caller.call()),
                unsent -> refuse(request, caller, unsent));
    }

    private void refuse(Message<Q> request, Caller caller, Throwable failure) {
        Observers observers = services.observers();
        observers.onDispatchError(request, failure);
        String message = Text.shorten(Failures.text(failure), LONGEST_ERROR);
        String text = new String(message.getBytes(UTF_8), UTF_8); // The codec would refuse half a surrogate pair.

        Header error = Header.of(
                CallHeaders.ERROR, Causes.isPermanent(failure) ? CallHeaders.PERMANENT : CallHeaders.TRANSIENT);
        send(
                request,
                caller.inbox(),
                errors,
                text,
                List.of(caller.call(), error),
                unsent -> observers.onDispatchError(request, unsent));
    }

    private <P> void send(
            Message<Q> request,
            Destination inbox,
            Topic<P> topic,
            P payload,
            List<Header> own,
            Consumer<Throwable> onFailure) {
        Draft<P> draft = Draft.of(
                Outgoing.Kind.REPLY,
                topic,
                payload,
                PublishOptions.defaults().causedBy(request),
                own,
                services.scheduler().millis());
        Futures.whenDone(services.publisher().send(inbox, draft), (receipt, failure) -> {
            if (failure != null) {
                services.callbacks().execute(() -> onFailure.accept(failure));
            }
        });
        services.forwarder().awaitRoom();
    }
}
