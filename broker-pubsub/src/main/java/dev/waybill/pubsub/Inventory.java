package dev.waybill.pubsub;

import static java.util.stream.Collectors.toSet;

import com.google.api.gax.rpc.StatusCode.Code;
import com.google.common.collect.Sets;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.TransportException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Which topics a project has, by their full names. A project gets 6,000 administrative calls a minute, and every
 * instance keeps asking, so an answer is used for a while. Thread-safe.
 */
final class Inventory {
    private final Topics topics;
    private final String project;
    private final Duration memory;
    private final AtomicInteger changes = new AtomicInteger();

    // Guarded by this.
    private Look listed = Look.NONE;
    private Look absent = Look.NONE;
    private boolean mayList = true;

    /** @param changes how many changes this instance had made when the look began */
    private record Look(Set<String> names, int changes, Deadline stale) {
        static final Look NONE = new Look(Set.of(), -1, Deadline.after(Duration.ZERO));
    }

    Inventory(Topics topics, String project, Duration memory) {
        this.topics = topics;
        this.project = project;
        this.memory = memory;
    }

    /** Notes that this instance has created or deleted a topic, which the next answer then shows. */
    void changed() {
        changes.incrementAndGet();
    }

    synchronized Set<String> all() {
        if (!isRecent(listed)) {
            int before = changes.get();
            listed = new Look(topics.list(project), before, Deadline.after(memory));
        }
        return listed.names();
    }

    /**
     * Those that are seen to exist now. One that was absent lately, or that could not be asked about, is taken to be
     * absent still. Without the right to list, each takes a call of its own, and so is asked about more rarely.
     */
    synchronized Set<String> among(Set<String> wanted) {
        if (isRecent(absent) && absent.names().containsAll(wanted)) {
            return Set.of();
        }
        int before = changes.get();
        try {
            Set<String> found =
                    candidates(wanted).stream().filter(topics::isVisible).collect(toSet());
            Set<String> rest = Sets.difference(wanted, found).immutableCopy();
            absent =
                    new Look(rest, before, mayList ? listed.stale() : Deadline.after(memory.multipliedBy(rest.size())));
            return found;
        } catch (TransportException e) {
            absent = new Look(Set.copyOf(wanted), before, Deadline.after(memory));
            throw e;
        }
    }

    private Set<String> candidates(Set<String> wanted) {
        try {
            return mayList ? Sets.intersection(wanted, all()) : wanted;
        } catch (TransportException e) {
            if (Action.code(e) != Code.PERMISSION_DENIED) {
                throw e;
            }
            mayList = false;
            return wanted;
        }
    }

    private boolean isRecent(Look look) {
        return look.changes() == changes.get() && !look.stale().hasPassed();
    }
}
