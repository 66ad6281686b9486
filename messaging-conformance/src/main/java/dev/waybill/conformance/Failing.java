package dev.waybill.conformance;

import dev.waybill.BrokerBuilder;
import dev.waybill.DeadLetters;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.PermanentFailureException;
import dev.waybill.PublishOptions;
import dev.waybill.Topic;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;

/** A group on a topic of one key, whose handler fails for good until it is mended. */
final class Failing {
    final MessageBroker broker;
    final Topic<String> topic;
    final String group;
    final Inbox<String> refused;
    final Inbox<String> handled;
    private final Rig rig;
    private final AtomicBoolean mended = new AtomicBoolean();

    /** Starts the group, with these payloads among its dead letters. */
    Failing(Rig rig, String... dead) {
        this(rig, builder -> builder);
        bury(dead);
    }

    Failing(Rig rig, UnaryOperator<BrokerBuilder> settings) {
        this.rig = rig;
        broker = rig.connect(settings);
        topic = rig.textTopic().keyedBy(text -> "k").partitions(2);
        group = rig.name("group");
        refused = new Inbox<>(rig);
        handled = new Inbox<>(rig);
        broker.subscribe(topic, group, this::handle);
    }

    private void handle(Message<String> message) {
        if (!mended.get()) {
            refused.handle(message);
            throw new PermanentFailureException("Not mended yet.");
        }
        handled.handle(message);
    }

    /** Publishes the payloads, each with itself as its id, and waits for their dead letters. */
    void bury(String... payloads) {
        broker.publishAll(
                topic,
                List.of(payloads),
                text -> PublishOptions.defaults().id(text).header("copy", text));
        Letters.awaitWritten(rig, broker, payloads.length);
    }

    void mend() {
        mended.set(true);
    }

    DeadLetters letters() {
        return broker.deadLetters(topic, group);
    }
}
