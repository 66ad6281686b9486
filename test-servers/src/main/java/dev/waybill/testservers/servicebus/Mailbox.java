package dev.waybill.testservers.servicebus;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An entity that is received from, which is a queue or a subscription, with its dead-letter queue. */
final class Mailbox extends Entity {
    final @Nullable Topic topic;
    final Rules rules = new Rules();
    final Store active;
    final Store deadLetters;

    private long lastSequence;

    Mailbox(String path, Description description, Timeline timeline, @Nullable Topic topic) {
        super(path, description, timeline);
        this.topic = topic;
        this.active = description.requiresSession ? new SessionStore(this) : new PlainStore(this);
        this.deadLetters = new PlainStore(this);
    }

    @Override
    void enqueue(Content content, long timeToLive) {
        Stored message =
                new Stored(++lastSequence, content, Math.min(timeToLive, description.timeToLive), timeline.now());
        if (description.requiresSession && content.sessionId() == null) {
            deadLetter(
                    message, "Session id is null.", "The entity requires sessions, and the message has no session id.");
        } else {
            active.add(message);
        }
    }

    /** Dead-letters, for the service's own reason, a message that is in no store. */
    void deadLetter(Stored message, String reason, String explanation) {
        message.content =
                message.content.with(Map.of(Settlement.REASON, reason, Settlement.DESCRIPTION, explanation), false);
        deadLetters.add(message);
    }

    /** Drops the locks of the chosen consumers, which does not count against their messages. */
    void dropLocks(Predicate<Consumer> holders) {
        active.unlock(holders, Settlement.Kind.RELEASE);
        deadLetters.unlock(holders, Settlement.Kind.RELEASE);
    }

    @Override
    void interrupt(String what) {
        super.interrupt(what);
        dropLocks(holder -> true);
    }

    @Override
    void touch() {
        super.touch();
        if (topic != null) {
            topic.touch();
        }
    }

    @Override
    long bytes() {
        return active.bytes() + deadLetters.bytes();
    }

    @Override
    EntityView view() {
        List<String> sessions = active instanceof SessionStore store ? store.lockedSessions() : List.of();
        return new EntityView(
                path,
                description.fields(),
                rules.all().stream().map(Rule::name).toList(),
                active.size(),
                active.locked(),
                intake.scheduled(),
                deadLetters.size(),
                sessions,
                links.size());
    }
}
