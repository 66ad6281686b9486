package dev.waybill.jdbc;

import static java.util.stream.Collectors.toMap;

import dev.waybill.BrokerUnavailableException;
import dev.waybill.spi.Causes;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Text;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The lanes that the relay passes over for a while after a failed send, so that the others go on. Thread-safe. */
final class Holds {
    /** When more keys of a topic fail than this, the trouble is taken to be the topic's or the broker's. */
    static final int MOST_KEYS = 16;

    private static final Logger log = LoggerFactory.getLogger(Holds.class);

    private final Map<Lane, Hold> holds = new HashMap<>();
    private final Set<Lane> onTrial = new HashSet<>();

    private boolean justFailed;

    private record Hold(long failures, Deadline until, String problem) {}

    /**
     * The lanes that a look must leave out. Those that have waited long enough are on trial from now on, but not right
     * after a failure: two lanes that fail slowly would take every turn between them.
     */
    synchronized List<Lane> beforeLook() {
        holds.forEach((lane, hold) -> {
            if (!justFailed && hold.until().hasPassed()) {
                onTrial.add(lane);
            }
        });
        return holds.keySet().stream().filter(lane -> !onTrial.contains(lane)).toList();
    }

    /** Takes in a turn's failures. A turn that has none ends the trials. */
    synchronized void afterTurn(Map<Lane, Throwable> failures) {
        justFailed = !failures.isEmpty();
        if (!justFailed && !onTrial.isEmpty()) {
            Set<String> troubled = problemsByTopic().keySet();
            holds.keySet().removeAll(onTrial);
            onTrial.clear();
            troubled.removeAll(problemsByTopic().keySet());
            troubled.forEach(topic -> log.info("The outbox sends to {} again.", Text.printable(topic)));
        }
        Set<Lane> held = new HashSet<>();
        failures.forEach((lane, failure) -> {
            Lane scope = scope(lane, failure);
            if (held.add(scope)) {
                hold(scope, failure);
            }
        });
    }

    /** How long until a lane is next worth a look. */
    synchronized OptionalLong nanosToNextTrial() {
        return holds.entrySet().stream()
                .filter(each -> !onTrial.contains(each.getKey()))
                .mapToLong(each -> each.getValue().until().nanosLeft())
                .min();
    }

    /** A sentence for each topic that has a lane held. */
    synchronized List<String> problems() {
        return List.copyOf(problemsByTopic().values());
    }

    private Map<String, String> problemsByTopic() {
        return holds.entrySet().stream()
                .collect(toMap(
                        each -> each.getKey().topic(),
                        each -> each.getValue().problem(),
                        (one, another) -> one,
                        TreeMap::new));
    }

    private Lane scope(Lane lane, Throwable failure) {
        boolean mayBeTheKeys = Causes.of(failure).anyMatch(BrokerUnavailableException.class::isInstance);
        return mayBeTheKeys && (holds.containsKey(lane) || heldLanes(lane.topic()) < MOST_KEYS)
                ? lane
                : lane.wholeTopic();
    }

    private long heldLanes(String topic) {
        return holds.keySet().stream()
                .filter(lane -> lane.topic().equals(topic))
                .count();
    }

    private void hold(Lane lane, Throwable failure) {
        String problem = "The outbox cannot send to %s, and keeps trying: %s"
                .formatted(Text.printable(lane.topic()), Sql.reason(failure));
        if (heldLanes(lane.topic()) == 0) {
            log.warn("{}", problem);
        }
        Hold last = holds.get(lane);
        long failures = last == null ? 1 : last.failures() + 1;
        Duration wait = Duration.ofNanos(Backoff.AFTER_FAILURE.nanos(failures));
        holds.put(lane, new Hold(failures, Deadline.after(wait), problem));
        onTrial.remove(lane);
    }
}
