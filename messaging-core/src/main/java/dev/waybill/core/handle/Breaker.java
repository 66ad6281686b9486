package dev.waybill.core.handle;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.waybill.Circuit;
import dev.waybill.core.dispatch.Job;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One partition's circuit: Resilience4j's state machine on the engine's clock, and the jobs that wait for it. */
final class Breaker {
    private final Services services;
    private final dev.waybill.CircuitBreaker policy;
    private final Function<Circuit.State, Circuit> describe;

    // Guarded by this.
    private final CircuitBreaker machine;
    private List<Runnable> waiting = new ArrayList<>();
    private long successes;

    /** Counts changes of state, so that an attempt which began before one says nothing about what follows it. */
    private long spell;

    /** Counts the times that waiting jobs were woken. */
    private long wakes;

    Breaker(Services services, dev.waybill.CircuitBreaker policy, Function<Circuit.State, Circuit> describe) {
        this.services = services;
        this.policy = policy;
        this.describe = describe;
        InstantSource clock = services::now;
        this.machine = CircuitBreaker.of(
                "waybill",
                CircuitBreakerConfig.custom()
                        .clock(clock.withZone(ZoneOffset.UTC))
                        .slidingWindowSize(policy.slidingWindow())
                        .minimumNumberOfCalls(Integer.MAX_VALUE) // Or it would be half open for no more than a window.
                        .failureRateThreshold(
                                100) // A rate is only judged on a full window, so Permit applies the threshold.
                        .waitDurationInOpenState(policy.recoveryTime().plusMillis(1))
                        .permittedNumberOfCallsInHalfOpenState(policy.halfOpenSuccesses())
                        .build());
        machine.getEventPublisher().onStateTransition(event -> changed());
    }

    synchronized Circuit circuit() {
        return describe.apply(
                switch (machine.getState()) {
                    case OPEN -> Circuit.State.OPEN;
                    case HALF_OPEN -> Circuit.State.HALF_OPEN;
                    default -> Circuit.State.CLOSED;
                });
    }

    /** Leave for one attempt, or null if the job has been rested until it may ask again. */
    synchronized @Nullable Permit admit(Job job) {
        if (machine.tryAcquirePermission()) {
            return new Permit(spell);
        }
        park(job);
        return null;
    }

    /** Has it change no more. */
    synchronized void discard() {
        spell++;
        wake();
    }

    private void park(Job job) {
        long seen = wakes;
        job.rest(end -> {
            synchronized (this) {
                waiting.add(end);
                if (wakes != seen) {
                    wake();
                }
            }
            return () -> {};
        });
    }

    /** In the order of their coming, so that the message which failed last is tried last. */
    private void wake() {
        wakes++;
        List<Runnable> woken = waiting;
        if (!woken.isEmpty()) {
            waiting = new ArrayList<>();
            services.scheduler().execute(() -> woken.forEach(Runnable::run));
        }
    }

    private void changed() {
        long begun = ++spell;
        Circuit circuit = circuit();
        services.observers().later(observer -> observer.onCircuitChange(circuit));
        if (circuit.state() == Circuit.State.OPEN) {
            services.scheduler().schedule(policy.recoveryTime(), () -> recover(begun));
        } else {
            wake();
        }
    }

    private synchronized void recover(long openSpell) {
        if (spell == openSpell) {
            machine.transitionToHalfOpenState();
        }
    }

    /** Leave for one attempt. Only the first of its methods to be called counts. */
    final class Permit {
        private final long grantedIn;
        private boolean used;

        private Permit(long grantedIn) {
            this.grantedIn = grantedIn;
        }

        void succeeded() {
            synchronized (Breaker.this) {
                successes++;
                if (use()) {
                    machine.onSuccess(0, NANOSECONDS);
                }
            }
        }

        /** Returns whether the failure costs the job an attempt. If not, the job is left to ask for another permit. */
        boolean failed(Job job, Throwable failure, boolean permanent) {
            synchronized (Breaker.this) {
                boolean othersSucceeded = job.failedAfter(successes);
                boolean probing = machine.getState() == CircuitBreaker.State.HALF_OPEN;
                boolean mayOpen = probing || failures() + 1 >= policy.failureThreshold();
                if (spell == grantedIn && (permanent || (mayOpen && othersSucceeded))) {
                    giveBack(); // The message is to blame.
                    return true;
                }
                if (use()) {
                    machine.onError(0, NANOSECONDS, failure);
                }
                if (spell == grantedIn && (probing || failures() >= policy.failureThreshold())) {
                    machine.transitionToOpenState();
                }
                return spell == grantedIn;
            }
        }

        /** The attempt was not made, or says nothing about the dependency. */
        void giveBack() {
            synchronized (Breaker.this) {
                if (use()) {
                    machine.releasePermission();
                    wake();
                }
            }
        }

        private int failures() {
            return machine.getMetrics().getNumberOfFailedCalls();
        }

        private boolean use() {
            boolean counts = !used && spell == grantedIn;
            used = true;
            return counts;
        }
    }
}
