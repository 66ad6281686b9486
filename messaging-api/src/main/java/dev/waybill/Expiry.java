package dev.waybill;

import java.time.Duration;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * What a subscription does with stale messages, which never reach its handler. A message is stale once its
 * {@linkplain PublishOptions#ttl own time} has run out, or it has reached the subscription's greatest age. That is
 * checked before every attempt, on replay too.
 *
 * <p>It is dead-lettered with a {@link MessageExpiredException}, unless the subscription drops it or keeps no dead
 * letters. A dropped message is reported to one listener: the subscription's, or else
 * {@link MessagingObserver#onTtlExpired}.
 */
public sealed interface Expiry permits ExpiryValue {
    /** Only messages' own times count. */
    static Expiry defaults() {
        return new ExpiryValue(Optional.empty(), false, Optional.empty());
    }

    /** A message is also stale this long after it was published, or for a delayed one after it fell due. */
    static Expiry after(Duration maxAge) {
        return new ExpiryValue(Optional.of(Rules.positive("The greatest age", maxAge)), false, Optional.empty());
    }

    /** The greatest age, if one was set. */
    Optional<Duration> maxAge();

    /** Drops stale messages instead of dead-lettering them. */
    default Expiry dropping() {
        return new ExpiryValue(maxAge(), true, listener());
    }

    /** Whether stale messages are dropped. */
    boolean drops();

    /** Drops stale messages, and tells this listener of each with its age, on the handler's thread. */
    default Expiry onTtlExpired(BiConsumer<Message<?>, Duration> listener) {
        return new ExpiryValue(maxAge(), true, Optional.of(listener));
    }

    /** The subscription's listener, if it has one. */
    Optional<BiConsumer<Message<?>, Duration>> listener();
}
