package dev.waybill.servicebus;

import static dev.waybill.spi.Text.quote;

import org.jspecify.annotations.Nullable;

/**
 * An entity to receive from.
 *
 * @param subscription null if the entity is a queue
 * @param deadLetters whether it is the entity's native dead-letter queue
 */
record Source(String entity, @Nullable String subscription, boolean deadLetters) {

    static Source queue(String name) {
        return new Source(name, null, false);
    }

    static Source subscription(String topic, String name) {
        return new Source(topic, name, false);
    }

    Source deadLetterQueue() {
        return new Source(entity, subscription, true);
    }

    @Override
    public String toString() {
        return (deadLetters ? "the dead-letter queue of " : "")
                + (subscription == null
                        ? "the queue " + quote(entity)
                        : "the subscription " + quote(subscription) + " of the topic " + quote(entity));
    }
}
