package dev.waybill.core.handle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.PermanentFailureException;
import dev.waybill.core.wire.Headers;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.NativeNames;
import dev.waybill.spi.Strikes;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Finds the message that keeps killing its process. A high delivery count proves nothing, since every message held
 * beside the culprit shares it. So such a message gets a strike on the broker for as long as its handler runs: one that
 * finds a strike was running in a crash, and runs alone from then on, which leaves further strikes to the guilty.
 */
public final class CrashGuard {
    private static final int SUSPECT_AFTER_DELIVERIES = 5;
    private static final int GUILTY_AFTER_STRIKES = 4;

    private final @Nullable Strikes strikes;
    private final Set<String> watched = ConcurrentHashMap.newKeySet();
    private final Lock alone = new ReentrantLock(true);

    /** A guard for one engine, which does nothing if the transport keeps no strikes. */
    public CrashGuard(Transport transport) {
        strikes = transport.unwrap(Strikes.class).orElse(null);
    }

    boolean suspects(Delivery delivery) {
        return strikes != null && delivery.deliveries() >= SUSPECT_AFTER_DELIVERIES;
    }

    /**
     * Makes a suspect's attempt under watch, or else returns why it is given no more.
     *
     * @param receiver names the topic and the group
     * @throws TransportException if the attempt could not be made
     */
    Optional<Throwable> watch(String receiver, Delivery delivery, Runnable attempt) throws InterruptedException {
        String name = name(receiver, delivery);
        if (!watched.add(name)) {
            attempt.run(); // An identical message is running, whose strike is no sign of a crash.
            return Optional.empty();
        }
        try {
            return underStrike(requireNonNull(strikes), name, attempt);
        } finally {
            watched.remove(name);
        }
    }

    private Optional<Throwable> underStrike(Strikes broker, String name, Runnable attempt) throws InterruptedException {
        int crashes = broker.strikes(name);
        if (crashes >= GUILTY_AFTER_STRIKES) {
            clear(broker, name);
            return Optional.of(new PermanentFailureException(
                    "The process died " + crashes + " times in a row while handling this message."));
        }
        if (crashes > 0) {
            alone.lockInterruptibly();
        }
        try {
            broker.addStrike(name);
            attempt.run();
            return Optional.empty();
        } finally {
            clear(broker, name);
            if (crashes > 0) {
                alone.unlock();
            }
        }
    }

    private static void clear(Strikes broker, String name) {
        Thread.interrupted(); // A handler that was cut off did not crash.
        try {
            broker.clearStrikes(name);
        } catch (TransportException e) {
            // The attempt's outcome stands. One stray strike convicts nobody, and it expires.
        }
    }

    /** By content, since another producer's message may have neither an id nor a position. */
    private static String name(String receiver, Delivery delivery) {
        String place = receiver + "\n" + delivery.position() + "\n"
                + Headers.text(delivery.headers(), "ce_id").orElse("") + "\n";
        return NativeNames.hash(place.getBytes(UTF_8), requireNonNullElse(delivery.body(), new byte[0]));
    }
}
