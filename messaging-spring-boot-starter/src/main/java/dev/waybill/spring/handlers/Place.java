package dev.waybill.spring.handlers;

import dev.waybill.MessageBroker;
import java.util.Optional;

/** Where a subscription reads: a topic by its name, or the topics that match a pattern. */
record Place(MessageBroker broker, Optional<String> group, String topics, boolean isPattern) {
    static Place of(Subscriber subscriber, String topics, boolean isPattern) {
        return new Place(subscriber.broker(), subscriber.options().group(), topics, isPattern);
    }

    /**
     * Whether two subscriptions would each get only some of the messages. Two patterns count only if they are equal.
     */
    boolean competesWith(Place other) {
        return group.isPresent()
                && group.equals(other.group)
                && broker.equals(other.broker)
                && (covers(other) || other.covers(this));
    }

    private boolean covers(Place other) {
        return (isPattern && !other.isPattern) ? other.topics.matches(topics) : topics.equals(other.topics);
    }
}
