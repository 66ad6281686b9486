package dev.waybill.opentelemetry;

import static dev.waybill.opentelemetry.Conventions.CIRCUIT_STATE;
import static dev.waybill.opentelemetry.Conventions.CLIENT;
import static dev.waybill.opentelemetry.Conventions.DESTINATION;
import static dev.waybill.opentelemetry.Conventions.GROUP;
import static dev.waybill.opentelemetry.Conventions.OPERATION;
import static dev.waybill.opentelemetry.Conventions.OPERATION_TYPE;
import static dev.waybill.opentelemetry.Conventions.SYSTEM;

import dev.waybill.Circuit;
import dev.waybill.MessageBroker;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.common.AttributesBuilder;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The attributes of one broker's metrics. A service may make a topic for each tenant, so only the first pairs of a
 * topic and a group are told apart.
 */
final class Labels {
    static final int MOST = 500;

    private static final Place ELSEWHERE = new Place(Conventions.OTHER, Optional.empty());

    private final Set<Place> named = ConcurrentHashMap.newKeySet();
    private final Map<Operation, Attributes> operations = new ConcurrentHashMap<>();
    private volatile Attributes broker = Attributes.empty();

    private record Place(String topic, Optional<String> group) {}

    private record Operation(String name, String type, Place place) {}

    void identify(MessageBroker built) {
        broker = Attributes.of(SYSTEM, Conventions.system(built.brokerName()), CLIENT, built.name());
    }

    /** Whether the pair is told apart from others. Asking takes one of the places, if any is left. */
    boolean names(String topic, Optional<String> group) {
        return !place(topic, group).equals(ELSEWHERE);
    }

    Attributes of(String topic, Optional<String> group) {
        return builder(place(topic, group)).build();
    }

    /** Leaves out the partition, of which there may be thousands. */
    Attributes ofCircuit(Circuit circuit, Circuit.State state) {
        return builder(place(circuit.topic(), circuit.group()))
                .put(CIRCUIT_STATE, state.name().toLowerCase(Locale.ROOT))
                .build();
    }

    Attributes ofOperation(String name, String type, String topic, Optional<String> group) {
        return operations.computeIfAbsent(
                new Operation(name, type, place(topic, group)),
                operation -> builder(operation.place())
                        .put(OPERATION, operation.name())
                        .put(OPERATION_TYPE, operation.type())
                        .build());
    }

    private AttributesBuilder builder(Place place) {
        AttributesBuilder attributes = broker.toBuilder().put(DESTINATION, place.topic());
        place.group().ifPresent(group -> attributes.put(GROUP, group));
        return attributes;
    }

    private Place place(String topic, Optional<String> group) {
        Place place = new Place(topic, group);
        if (named.contains(place)) {
            return place;
        }
        if (named.size() >= MOST) {
            return ELSEWHERE;
        }
        named.add(place); // A race overshoots by a few, which does no harm.
        return place;
    }
}
