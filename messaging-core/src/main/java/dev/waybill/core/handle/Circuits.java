package dev.waybill.core.handle;

import dev.waybill.Circuit;
import dev.waybill.CircuitBreaker;
import dev.waybill.core.dispatch.Job;
import dev.waybill.core.wire.Envelope;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/** One subscription's circuit breakers, one for each partition that it has had a message from. */
final class Circuits {
    private final Services services;
    private final Optional<CircuitBreaker> policy;
    private final ConcurrentMap<Place, Breaker> breakers = new ConcurrentHashMap<>();

    private record Place(String topic, int partition) {
        static Place of(Envelope.Source source, int shard) {
            return new Place(source.topic().name(), source.redelivers() ? Circuit.REDELIVERIES : shard);
        }
    }

    Circuits(Services services, Optional<CircuitBreaker> policy) {
        this.services = services;
        this.policy = policy;
    }

    /** Gives the attempt its permit if it needs one, or else rests its job and returns false. */
    boolean admit(Attempt<?> attempt) {
        if (policy.isEmpty()) {
            return true;
        }
        Job job = attempt.job();
        attempt.permit = breakers.computeIfAbsent(
                        Place.of(job.source(), job.held().delivery().shard()),
                        place -> new Breaker(
                                services,
                                policy.get(),
                                state -> new Circuit(place.topic(), job.source().group(), place.partition(), state)))
                .admit(job);
        return attempt.permit != null;
    }

    /** Forgets partitions that have gone to another instance. */
    void forget(Envelope.Source source, Set<Integer> shards) {
        shards.stream()
                .map(shard -> breakers.remove(Place.of(source, shard)))
                .filter(Objects::nonNull)
                .forEach(Breaker::discard);
    }

    void clear() {
        breakers.values().forEach(Breaker::discard);
        breakers.clear();
    }

    List<Circuit> all() {
        return breakers.values().stream()
                .map(Breaker::circuit)
                .sorted(Comparator.comparing(Circuit::topic).thenComparingInt(Circuit::partition))
                .toList();
    }
}
