package dev.waybill.memory;

import dev.waybill.Message;
import dev.waybill.MessagingObserver;
import dev.waybill.spi.Causes;
import java.util.LinkedHashSet;
import java.util.Set;

/** Collects the assertions that fail in handlers, where a retry would otherwise hide them. */
final class HandlerAssertions implements MessagingObserver {
    private static final int MOST = 10;

    private final Set<AssertionError> failures = new LinkedHashSet<>();

    @Override
    public synchronized void onDispatchError(Message<?> message, Throwable error) {
        if (failures.size() < MOST) {
            Causes.of(error)
                    .filter(AssertionError.class::isInstance)
                    .map(AssertionError.class::cast)
                    .findFirst()
                    .ifPresent(failures::add);
        }
    }

    /** Throws the first failure since the last call, with the others suppressed. */
    synchronized void rethrow() {
        if (!failures.isEmpty()) {
            AssertionError first = failures.iterator().next();
            failures.stream().skip(1).forEach(first::addSuppressed);
            failures.clear();
            throw first;
        }
    }
}
