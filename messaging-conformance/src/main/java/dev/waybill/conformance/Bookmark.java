package dev.waybill.conformance;

import dev.waybill.MessageBroker;
import dev.waybill.Position;
import dev.waybill.Receipt;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import java.util.List;

/** A stopped group on a topic of one key, for finding out where it stands. */
final class Bookmark {
    final MessageBroker broker;
    final Topic<String> topic;
    final String group;
    /** Reads nothing, so that the broker holds on to every message. */
    final String keeper;

    private final Rig rig;

    Bookmark(Rig rig) {
        this.rig = rig;
        broker = rig.connect();
        topic = rig.textTopic().keyedBy(text -> "k").partitions(2);
        group = rig.name("group");
        keeper = rig.name("keeper");
        broker.admin().declare(topic, group, keeper);
    }

    Receipt publish(String payload) {
        return broker.publish(topic, payload);
    }

    void seek(StartAt to) {
        broker.admin().seek(topic.name(), group, to);
    }

    void seek(Position... to) {
        broker.admin().seek(topic.name(), group, List.of(to));
    }

    /** Publishes a marker, runs the group until it has that, and returns what it got. */
    List<String> readUpTo(String marker) {
        publish(marker);
        Inbox<String> inbox = rig.inbox(broker, topic, SubscribeOptions.group(group));
        inbox.awaitPayload(marker);
        broker.stop(group);
        return inbox.payloads();
    }
}
