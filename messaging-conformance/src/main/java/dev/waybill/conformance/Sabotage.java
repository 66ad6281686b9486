package dev.waybill.conformance;

import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.util.Optional;
import java.util.function.Predicate;

/** A fault that is injected into matching calls until it is ended. */
final class Sabotage {
    private final Fault fault;
    private final Predicate<Call> target;
    private int hits;
    private int limit;

    Sabotage(Fault fault, int limit, Predicate<Call> target) {
        this.fault = fault;
        this.limit = limit;
        this.target = target;
    }

    synchronized Optional<TransportException> strike(Call call) {
        if (hits >= limit || !target.test(call)) {
            return Optional.empty();
        }
        hits++;
        return Optional.of(failure(fault));
    }

    synchronized int hits() {
        return hits;
    }

    synchronized void end() {
        limit = 0;
    }

    static TransportException failure(Fault fault) {
        return new TransportException(fault, "The conformance kit injected " + fault + ".");
    }
}
