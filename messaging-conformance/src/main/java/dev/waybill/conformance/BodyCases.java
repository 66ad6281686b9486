package dev.waybill.conformance;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.Capability;
import dev.waybill.CodecException;
import dev.waybill.Compression;
import dev.waybill.InvalidMessageException;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** A body may be absent, or compressed on the way. */
interface BodyCases {
    @Test
    default void tombstoneKeepsItsPlaceAndSkipsValidatorsButNotBehaviours(Rig rig) {
        List<String> passed = new CopyOnWriteArrayList<>();
        MessageBroker broker = rig.connect(
                builder -> builder.egress((message, chain) -> chain.proceed(message.withHeader("via", "egress")))
                        .ingress((message, chain) -> {
                            passed.add(message.id());
                            chain.proceed();
                        }));
        Topic<String> topic =
                rig.textTopic().keyedBy(text -> "k").partitions(2).validatedBy(text -> requireNonNull(text, "no text"));
        Inbox<String> inbox = rig.inbox(broker, topic);

        broker.publish(topic, "value");
        Receipt receipt = broker.publishTombstone(topic, "k");
        broker.publish(topic, "");

        List<Message<String>> messages = inbox.await(3);
        assertThat(messages)
                .extracting(Message::isTombstone)
                .as("which are tombstones")
                .containsExactly(false, true, false);
        assertThat(messages.get(1))
                .extracting(Message::id, Message::key, Message::headers)
                .containsExactly(receipt.id(), Optional.of("k"), Map.of("via", "egress"));
        assertThatThrownBy(messages.get(1)::payload).isInstanceOf(CodecException.class);
        assertThat(passed).contains(receipt.id());
        assertThatThrownBy(() -> broker.publishTombstone(topic, PublishOptions.defaults()))
                .isInstanceOf(InvalidMessageException.class);
    }

    @Test
    default void tombstoneStaysOneThroughADelayDeadLettersAndReplay(Rig rig) {
        Failing failing = new Failing(rig);
        failing.broker.publishTombstone(
                failing.topic, DelayCases.afterMillis(100).key("k"));
        Letters.awaitWritten(rig, failing.broker, 1);

        failing.mend();
        failing.letters().replay();

        assertThat(List.of(failing.refused.awaitFirst(), failing.handled.awaitFirst()))
                .extracting(Message::isTombstone, Message::key)
                .containsOnly(tuple(true, Optional.of("k")));
    }

    @Test
    default void keyKeepsItsOrderAcrossCompressions(Rig rig) throws Exception {
        MessageBroker broker = rig.connect();
        Feed feed = new Feed(rig, rig.keyedTopic().partitions(1));
        Topic<Item> gzipped = feed.topic().compression(Compression.GZIP);
        if (Refusal.isDue(
                broker,
                Capability.COMPRESSION,
                () -> broker.publish(gzipped, feed.next("k")),
                () -> broker.publish(
                        feed.topic(), feed.next("k"), PublishOptions.defaults().compression(Compression.LZ4)))) {
            return;
        }
        Group group = rig.group(feed);
        group.join(broker);

        List<Future<Receipt>> sends = new ArrayList<>();
        for (Compression compression : Compression.values()) {
            List<Item> items = List.of(feed.next("k"), feed.next("k"), feed.next("k"));
            sends.add(broker.publishAsync(feed.topic().compression(compression), items.get(0)));
            sends.add(broker.publishAsync(feed.topic(), items.get(1)));
            sends.add(broker.publishAsync(
                    gzipped, items.get(2), PublishOptions.defaults().compression(compression)));
            items.forEach(feed::confirm);
        }
        for (Future<Receipt> send : sends) {
            rig.result(send);
        }

        group.awaitAll().assertFaultless();
    }
}
