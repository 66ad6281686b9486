package dev.waybill.testservers.servicebus;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A topic, which copies each message to the subscriptions that want it and keeps nothing itself. */
final class Topic extends Entity {
    /** By folded path. */
    final Map<String, Mailbox> subscriptions = new TreeMap<>();

    Topic(String path, Description description, Timeline timeline) {
        super(path, description, timeline);
    }

    @Override
    void enqueue(Content content, long timeToLive) {
        for (Mailbox subscription : subscriptions.values()) {
            if (subscription.description.canSend && subscription.rules.match(content)) {
                subscription.enqueue(content, Math.min(timeToLive, description.timeToLive));
            }
        }
    }

    @Override
    long bytes() {
        return subscriptions.values().stream().mapToLong(Mailbox::bytes).sum();
    }

    @Override
    boolean isBusy() {
        return super.isBusy() || subscriptions.values().stream().anyMatch(Mailbox::isBusy);
    }

    @Override
    EntityView view() {
        return new EntityView(
                path, description.fields(), List.of(), 0, 0, intake.scheduled(), 0, List.of(), links.size());
    }
}
