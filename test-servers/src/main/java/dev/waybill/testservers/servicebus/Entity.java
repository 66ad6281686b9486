package dev.waybill.testservers.servicebus;

import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A queue, topic or subscription: its settings, its links, and how long it has been idle. */
abstract class Entity {
    final String path;
    final Timeline timeline;
    final Instant created = Instant.now();
    final Set<Attachment> links = new LinkedHashSet<>();
    /** The way in for senders, which a subscription refuses. */
    final Intake intake;

    Description description;
    Instant updated = created;

    private long lastUsed;

    Entity(String path, Description description, Timeline timeline) {
        this.path = path;
        this.description = description;
        this.timeline = timeline;
        this.lastUsed = timeline.now();
        this.intake = new Intake(this);
    }

    /** Takes a message that is due, which may live no longer than the given time. */
    abstract void enqueue(Content content, long timeToLive);

    /** The size of the messages that it holds, apart from scheduled ones. */
    abstract long bytes();

    abstract EntityView view();

    /** Whether something keeps it from being idle just now. */
    boolean isBusy() {
        return intake.scheduled() > 0 || links.stream().anyMatch(Attachment::isWaiting);
    }

    /** Notes a use. */
    void touch() {
        lastUsed = timeline.now();
    }

    final long idleFor() {
        return timeline.now() - lastUsed;
    }

    final void update(Description next) {
        description.checkMayBecome(next);
        description = next;
        updated = Instant.now();
        touch();
        interrupt("changed");
    }

    /** Closes its links and drops its locks. */
    void interrupt(String what) {
        Refusal why = Refusal.Reason.DETACHED.because("The link was closed because '" + path + "' was " + what + ".");
        List.copyOf(links).forEach(link -> link.evict(why));
    }

    final Refusal disabled() {
        return Refusal.Reason.DISABLED.because("The messaging entity '" + path + "' is disabled.");
    }
}
