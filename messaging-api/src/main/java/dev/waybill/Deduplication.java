package dev.waybill;

import static java.util.Objects.requireNonNull;

import java.time.Duration;

/**
 * Settles a message without handling it if one with its id has succeeded, on that topic and for that group.
 *
 * <p>An id is recorded only after success, so a retry and a replayed dead letter get through. A copy that arrives while
 * another runs waits for its outcome, and every message waits while the store cannot be reached. Neither uses an
 * attempt. A crash between the handler and the record still repeats the message. Requests are passed on as they are,
 * since each caller needs its reply.
 */
public final class Deduplication implements IngressBehavior {
    private static final Duration WHILE_RUNNING = Duration.ofMillis(200);

    private static final Duration WHILE_AWAY = Duration.ofSeconds(1);

    private final DeduplicationStore store;

    private Deduplication(DeduplicationStore store) {
        this.store = requireNonNull(store, "store");
    }

    /** A behaviour over a store, which subscriptions may share. */
    public static Deduplication over(DeduplicationStore store) {
        return new Deduplication(store);
    }

    @Override
    public void handle(Message<?> message, Chain chain) throws Exception {
        if (chain.subscription().isResponder()) {
            chain.proceed();
            return;
        }
        String receiver = message.group().orElseGet(chain.subscription()::id);
        DeduplicationStore.Claim claim = claim(message.topic() + ":" + receiver + ":" + message.id());
        if (claim == DeduplicationStore.Refused.RUNNING) {
            throw new TryLaterException(WHILE_RUNNING);
        }
        if (claim instanceof DeduplicationStore.Granted granted) {
            chain.onOutcome(succeeded -> {
                if (succeeded) {
                    granted.record();
                } else {
                    granted.release();
                }
            });
            chain.proceed();
        }
    }

    private DeduplicationStore.Claim claim(String key) {
        try {
            return store.claim(key);
        } catch (Exception e) {
            throw new TryLaterException(WHILE_AWAY, e);
        }
    }
}
