package dev.waybill.testservers.servicebus;

import java.util.EnumMap;
import java.util.Map;

/** Counts requests, and refuses those that a test wants refused. */
final class Faults {
    private record Plan(Fault fault, long lastRefused) {}

    private final Map<Operation, Plan> plans = new EnumMap<>(Operation.class);
    private final Map<Operation, Long> counts = new EnumMap<>(Operation.class);

    void failNext(Operation operation, int times, Fault fault) {
        plans.put(operation, new Plan(fault, count(operation) + times));
    }

    void failAll(Operation operation, Fault fault) {
        plans.put(operation, new Plan(fault, Long.MAX_VALUE));
    }

    void heal() {
        plans.clear();
    }

    long count(Operation operation) {
        return counts.getOrDefault(operation, 0L);
    }

    /** Counts one request, and throws if it is to fail. */
    void admit(Operation operation) {
        long number = counts.merge(operation, 1L, Long::sum);
        Plan plan = plans.get(operation);
        if (plan != null && number <= plan.lastRefused()) {
            throw switch (plan.fault()) {
                case SERVER_BUSY ->
                    Refusal.Reason.SERVER_BUSY.because("The namespace is being throttled. Error code: 50009.");
                case TIMEOUT -> Refusal.Reason.TIMEOUT.because("The operation did not complete in time.");
                case INTERNAL_ERROR ->
                    Refusal.Reason.INTERNAL_ERROR.because("The service could not process the request.");
                case QUOTA_EXCEEDED -> Refusal.Reason.QUOTA_EXCEEDED.because("A quota has been exceeded.");
                case UNAUTHORIZED -> Refusal.Reason.UNAUTHORIZED.because("Unauthorized access.");
            };
        }
    }
}
