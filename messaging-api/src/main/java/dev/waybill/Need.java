package dev.waybill;

import java.time.Duration;

/** One thing that a service does with its broker, for {@link BrokerBuilder#plan} and {@link Admin#declare(List)}. */
public sealed interface Need {
    /**
     * It publishes to a topic.
     *
     * @param topic the topic
     */
    record Publish(Topic<?> topic) implements Need {}

    /**
     * It publishes to a topic with delays, or reads one to which others do.
     *
     * @param topic the topic
     * @param longest the longest delay
     */
    record Delay(Topic<?> topic, Duration longest) implements Need {}

    /**
     * It subscribes to a topic.
     *
     * @param topic the topic
     * @param options the group, and whether it keeps dead letters and retries durably
     */
    record Subscribe(Topic<?> topic, SubscribeOptions options) implements Need {}

    /**
     * It looks at, replays and discards a group's dead letters.
     *
     * @param topic the topic
     * @param group the group
     */
    record ManageDeadLetters(Topic<?> topic, String group) implements Need {
        /** Checks the name. */
        public ManageDeadLetters {
            Rules.name("group", group);
        }
    }

    /**
     * It sends requests.
     *
     * @param endpoint where to
     */
    record Request(Endpoint<?, ?> endpoint) implements Need {}

    /**
     * It answers requests.
     *
     * @param endpoint where from
     */
    record Respond(Endpoint<?, ?> endpoint) implements Need {}
}
