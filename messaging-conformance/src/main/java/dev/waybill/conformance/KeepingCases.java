package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageBroker;
import dev.waybill.NoSubscribersException;
import dev.waybill.Receipt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Promise 2: a message is kept or refused, never dropped. */
interface KeepingCases {
    @Test
    default void publishWithNoGroupIsKeptForTheFirstOrRefused(Rig rig) {
        MessageBroker broker = rig.connect();
        for (Topic<String> topic : List.of(rig.textTopic(), rig.textTopic().keyedBy(text -> "k"))) {
            try {
                broker.publish(topic, "early");
            } catch (NoSubscribersException e) {
                assertThat(e.isOutcomeUnknown()).isFalse();
                broker.admin().declare(topic, "first-" + topic.name());
                broker.publish(topic, "early");
            }
            rig.inbox(broker, topic, SubscribeOptions.group("first-" + topic.name()))
                    .awaitPayload("early");
        }
    }

    @Test
    default void topicThatAllowsNoSubscribersTakesAPublishWithNoGroup(Rig rig) {
        Topic<String> topic = rig.textTopic().allowingNoSubscribers();

        Receipt receipt = rig.connect().publish(topic, "for whoever listens");

        assertThat(receipt.topic()).isEqualTo(topic.name());
    }
}
