package dev.waybill.spi;

import dev.waybill.MessagingException;
import java.util.Objects;
import java.util.stream.Stream;

/** Looks through a failure's chain of causes. */
public final class Causes {
    private static final int DEEPEST = 32; // A chain may be a cycle.

    private Causes() {}

    /** The failure and its causes, outermost first. */
    public static Stream<Throwable> of(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(DEEPEST);
    }

    /** Whether it, or a cause of it, is {@linkplain MessagingException#isPermanent permanent}. */
    public static boolean isPermanent(Throwable failure) {
        return of(failure).anyMatch(cause -> cause instanceof MessagingException e && e.isPermanent());
    }
}
