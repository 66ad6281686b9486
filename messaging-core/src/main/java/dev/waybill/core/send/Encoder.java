package dev.waybill.core.send;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waybill.Codec;
import dev.waybill.EgressBehavior;
import dev.waybill.EncodedMessage;
import dev.waybill.Header;
import dev.waybill.Outgoing;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.Topic;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.runtime.Gate;
import dev.waybill.core.runtime.Scheduler;
import dev.waybill.core.wire.Codecs;
import dev.waybill.core.wire.DelayFormat;
import dev.waybill.core.wire.EnvelopeWriter;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Takes a draft through the egress behaviours and the codec, on the caller's thread. */
public final class Encoder {
    private final Gate<EgressBehavior> behaviors;
    private final Codecs codecs;
    private final Scheduler scheduler;
    private final EnvelopeWriter envelopes;

    /** An encoder for the instance of that name. */
    public Encoder(String instance, Gate<EgressBehavior> behaviors, Codecs codecs, Scheduler scheduler) {
        this.behaviors = behaviors;
        this.scheduler = scheduler;
        this.codecs = codecs;
        this.envelopes = new EnvelopeWriter(instance);
    }

    /** Whether the application's code may hang on a send's future even if the caller adds none. */
    boolean hasBehaviors() {
        return !behaviors.pass().isEmpty();
    }

    /** Encodes a draft and gives it to {@code last}, which the behaviours see as the end of their chain. */
    <T> CompletableFuture<Receipt> encode(Draft<T> draft, Function<EncodedMessage, CompletableFuture<Receipt>> last) {
        return encode(draft, false, last);
    }

    /** As {@link #encode}, for a message that {@code last} does not send. */
    <T> CompletableFuture<Receipt> encodeOnly(
            Draft<T> draft, Function<EncodedMessage, CompletableFuture<Receipt>> last) {
        return encode(draft, true, last);
    }

    private <T> CompletableFuture<Receipt> encode(
            Draft<T> draft, boolean only, Function<EncodedMessage, CompletableFuture<Receipt>> last) {
        List<EgressBehavior> chain = behaviors.pass();
        return chain.isEmpty()
                ? last.apply(seal(draft))
                : proceed(chain, 0, draft.outgoing(only), message -> last.apply(seal(draft.changedTo(message))));
    }

    private static CompletableFuture<Receipt> proceed(
            List<EgressBehavior> chain, int index, Outgoing message, EgressBehavior.Chain end) {
        return Futures.capture(() -> {
            if (index == chain.size()) {
                return end.proceed(message);
            }
            EgressBehavior behavior = chain.get(index);
            return requireNonNull(
                    behavior.send(message, next -> proceed(chain, index + 1, next, end)),
                    () -> "The egress behaviour " + behavior.getClass().getName()
                            + " returned null. Return what chain.proceed returns.");
        });
    }

    private <T> EncodedMessage seal(Draft<T> draft) {
        Topic<T> topic = draft.topic();
        Codec<T> codec = codecs.of(topic);
        PublishOptions options = draft.options();
        List<Header> own = draft.own();
        if (draft.kind() == Outgoing.Kind.PUBLISH && !options.equals(PublishOptions.defaults())) {
            Instant now = scheduler.now();
            own = options.due(now).map(due -> List.of(DelayFormat.due(due))).orElse(own);
            Optional<Instant> expiry = options.expiry(now);
            options = expiry.isEmpty()
                    ? options
                    : options.attribute("expirytime", expiry.get().toString());
        }
        return new EncodedMessage(
                options.compression().map(topic::compression).orElse(topic),
                draft.id(),
                draft.key() == null ? null : draft.key().getBytes(UTF_8),
                draft.payload() == null ? null : Codecs.encode(codec, draft.payload(), topic),
                envelopes.headers(topic.name(), draft.id(), draft.time(), codec.contentType(), options, own));
    }
}
