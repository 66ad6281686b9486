package dev.waybill.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.ConfigurationException;
import dev.waybill.Endpoint;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.PublishOptions;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Layout.Keying;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicTest extends KafkaCase {
    @ParameterizedTest
    @CsvSource({
        "TOPIC, true, 86400001, 604800000, 1048588, 1048460",
        "TOPIC, false, 86400002, 604800000, 1048588, 1048460",
        "DEAD_LETTERS, false, 86400002, -1, 8388608, 8388480",
        "REDELIVERIES, false, 86400002, -1, 8388608, 8388480",
        "REQUESTS, false, 86400002, 600000, 1048588, 1048460",
        "REPLIES, false, 86400002, 600000, 1048588, 1048460"
    })
    void eachKindIsCreatedWithItsOwnConfig(
            Kind kind, boolean keyed, String marker, String retention, String limit, int usable) {
        Layout layout = transport().declare(new Destination(name, kind, keyed, 2), true);

        assertThat(layout).isEqualTo(new Layout(keyed ? Keying.KEYED : Keying.UNKEYED, 2, usable));
        assertThat(config(name, "delete.retention.ms")).isEqualTo(marker);
        assertThat(config(name, "retention.ms")).isEqualTo(retention);
        assertThat(config(name, "max.message.bytes")).isEqualTo(limit);
    }

    @Test
    void anAdoptedTopicServesEitherWayWithinItsOwnLimit() {
        create(3, Map.of("max.message.bytes", "2000"));
        assertThat(transport().declare(destination, true)).isEqualTo(new Layout(Keying.ADOPTED, 3, 1872));
        MessageBroker broker = connect();
        Queue<String> handled = collect(broker, topic, SubscribeOptions.group(group));

        broker.publishAll(topic, Collections.nCopies(50, "x".repeat(1000)));
        broker.publish(topic.keyed(), "keyed", PublishOptions.defaults().key("key"));

        eventually(() -> assertThat(handled).hasSize(51));
        assertThat(config(name, "delete.retention.ms")).isEqualTo("86400000");
    }

    @Test
    void aGenerousTopicIsCappedSoThatItsDeadLettersFit() {
        create(1, Map.of("max.message.bytes", "50000000"));

        assertThat(transport().declare(destination, true).maxMessageBytes()).isEqualTo((8 << 20) - (16 << 10) - 128);
        assertThat(transport("native.max.request.size", "60000000")
                        .declare(destination, true)
                        .maxMessageBytes())
                .isEqualTo(50_000_000 - 128);
    }

    @Test
    void withoutProvisioningAMissingTopicIsNamedOrWaitedFor() throws Exception {
        SubscribeOptions options = SubscribeOptions.group(group).withoutDeadLetters();
        MessageBroker impatient = connect(builder -> builder.provision(false));
        MessageBroker patient = connect(builder -> builder.provision(false).topicWait(PATIENCE));
        var waiting =
                CompletableFuture.supplyAsync(() -> collect(patient, topic, options), task -> new Thread(task).start());

        assertThatThrownBy(() -> collect(impatient, topic, options))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(name);
        assertThatThrownBy(() -> impatient.publish(topic, "refused")).hasMessageContaining(name);
        assertThat(waiting).isNotDone();
        create(1, Map.of());
        fill(0, 0, 1);

        Queue<String> handled = waiting.get();
        eventually(() -> assertThat(handled).containsExactly("0"));
        assertThat(Calls.await(admin().listTopics().names()))
                .filteredOn(each -> each.contains(name))
                .containsExactly(name);
    }

    @Test
    void namesThatDifferByDotAndUnderscoreGetAClearError() {
        MessageBroker broker = connect();
        broker.admin().declare(Topic.text(name + ".x"));

        assertThatThrownBy(() -> broker.admin().declare(Topic.text(name + "_x")))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll(name + ".x", name + "_x", "Rename");
    }

    @Test
    void aDeletedTopicEndsItsReceivers() {
        Transport transport = declared(destination);
        List<Member> members = List.of(
                member(transport, destination), closing(new Member(transport, destination, null, StartAt.latest())));
        members.forEach(member -> member.pollUntil(() -> !member.owned.isEmpty()));

        delete(name);

        for (Member member : members) {
            assertThatThrownBy(() -> member.pollUntil(() -> false))
                    .isInstanceOfSatisfying(
                            TransportException.class, e -> assertThat(e.fault()).isEqualTo(Fault.MISSING));
        }
    }

    @Test
    void publishingAndSubscribingOutliveTheirTopic() {
        Topic<String> wide = topic.partitions(4);
        MessageBroker broker = connect(builder -> builder.sendTimeout(Duration.ofSeconds(3)));
        Queue<String> handled = collect(broker, wide, SubscribeOptions.group(group));
        broker.publish(wide, "before");
        eventually(() -> assertThat(handled).contains("before"));

        delete(name);

        eventually(() -> {
            assertThatNoException().isThrownBy(() -> broker.publishAll(wide, Collections.nCopies(4, "after")));
            assertThat(handled).contains("after");
        });
    }

    @Test
    void requestsOutliveTheirReplyInbox() {
        Endpoint<String, String> echo = Endpoint.of(name, String.class, String.class);
        connect().respond(echo, Message::payload);
        MessageBroker caller = connect(builder -> builder.requestTimeout(Duration.ofSeconds(1)));
        Runnable ask = () -> eventually(() -> assertThat(caller.requestAsync(echo, "ping"))
                .succeedsWithin(PATIENCE)
                .isEqualTo("ping"));
        ask.run();

        delete("waybill.replies." + name);

        ask.run();
    }
}
