package dev.waybill.core.handle;

import static java.util.Objects.requireNonNull;

import dev.waybill.Codec;
import dev.waybill.EncodedMessage;
import dev.waybill.IngressBehavior;
import dev.waybill.MessageHandler;
import dev.waybill.MessagingException;
import dev.waybill.Topic;
import dev.waybill.core.dispatch.Job;
import dev.waybill.core.send.HandlerScope;
import dev.waybill.core.wire.Envelope;
import dev.waybill.core.wire.ReceivedMessage;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes one attempt at a message: ingress behaviours, decoding, validation, the handler, and the wait for what it
 * published.
 *
 * @param <T> the payload type
 */
public final class Invoker<T> {
    private final Services services;
    private final Topic<T> topic;
    private final Envelope.Source source;
    private final Codec<T> codec;
    private final List<IngressBehavior> own;
    private volatile @Nullable List<IngressBehavior> chain;

    /** An invoker whose own behaviours go inside the broker's. */
    public Invoker(Services services, Topic<T> topic, Optional<String> group, List<IngressBehavior> own) {
        this.services = services;
        this.topic = topic;
        this.source = services.codecs().source(topic, group);
        this.codec = services.codecs().of(topic);
        this.own = own;
    }

    /** A fresh view of a job's message. */
    public ReceivedMessage<T> message(Job job) {
        return new ReceivedMessage<>(job.held().envelope(source), codec, job.attempt());
    }

    /**
     * Blocks until the broker's chain is whole. Returns false, having told the observers, if the job must wait again.
     */
    public boolean passGate(Job job) {
        if (chain != null) {
            return true;
        }
        try {
            boolean waits = !services.ingress().isOpen();
            chain = Stream.concat(services.ingress().pass().stream(), own.stream())
                    .toList();
            return !waits; // During a wait the subscription may have been paused, or its partition revoked.

        } catch (MessagingException e) {
            if (!job.isCutOff()) {
                services.observers().onDispatchError(message(job), e);
            }
            return false;
        }
    }

    /** Runs the attempt, after {@link #passGate}, and returns its failure or null. */
    public @Nullable Throwable invoke(ReceivedMessage<T> message, MessageHandler<T> handler) {
        try (HandlerScope scope = HandlerScope.enter(message)) {
            proceed(0, message, handler, scope);
            scope.awaitPublishes(); // Those of the behaviours.
            return null;
        } catch (Throwable failure) {
            return failure;
        }
    }

    private void proceed(int index, ReceivedMessage<T> message, MessageHandler<T> handler, HandlerScope scope)
            throws Exception {
        List<IngressBehavior> behaviors = requireNonNull(chain);
        if (index == behaviors.size()) {
            services.validation().check(topic, message.payload());
            handler.handle(message);
            scope.awaitPublishes(); // Inside the chain, so that behaviours see the true outcome.
            return;
        }
        behaviors.get(index).handle(message, new IngressBehavior.Chain() {
            @Override
            public void proceed() throws Exception {
                Invoker.this.proceed(index + 1, message, handler, scope);
            }

            @Override
            public void proceed(EncodedMessage replacement) throws Exception {
                Invoker.this.proceed(index + 1, message.replacedBy(replacement), handler, scope);
            }
        });
    }
}
