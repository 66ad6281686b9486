package dev.waybill.nats;

import static dev.waybill.nats.Fixture.collect;
import static dev.waybill.nats.Fixture.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.ConfigurationException;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingObserver;
import dev.waybill.PermanentFailureException;
import dev.waybill.PublishException;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import io.nats.client.JetStreamApiException;
import io.nats.client.api.AckPolicy;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.DeliverPolicy;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Streams and consumers that somebody else made. */
class BindingTest {
    @AutoClose
    private static final Fixture nats = new Fixture();

    private final String name = Fixture.fresh();
    private final String stream = name.toUpperCase(Locale.ROOT);
    private final Topic<String> orders = Topic.text("orders");

    @Test
    void streamOfTheTopicsNameIsAdoptedUnchangedAndServesKeyed() throws Exception {
        nats.addStream(name, "legacy." + name);
        String before = nats.config(name).toJson();
        MessageBroker broker = nats.connect();
        Topic<String> keyed = Topic.text(name).keyedBy(text -> "k");

        List<String> got = collect(broker, keyed, SubscribeOptions.group("g"));
        broker.publishAll(keyed, Fixture.numbers(0, 50));

        eventually(() -> assertThat(got).isEqualTo(Fixture.numbers(0, 50)));
        assertThat(nats.manage().getMessage(name, 1).getSubject()).isEqualTo("legacy." + name);
        assertThat(nats.config(name).toJson()).isEqualTo(before);
    }

    @Test
    void topicsBoundToSubjectsOfOneStreamHaveAPositionEach() throws Exception {
        nats.addStream(stream, name + ".>");
        MessageBroker broker = nats.connect(builder -> builder.option("bind.topic.orders", stream + "/" + name + ".new")
                .option("bind.topic.eu", stream + " / " + name + ".eu.*")
                .option("bind.topic.all", stream));
        List<String> fresh = collect(broker, orders, SubscribeOptions.group("g"));
        List<String> eu = collect(broker, Topic.text("eu"), SubscribeOptions.group("g"));
        List<String> copy = collect(broker, Topic.text("eu"), SubscribeOptions.broadcast());
        List<String> all = collect(broker, Topic.text("all"), SubscribeOptions.group("g"));

        broker.publish(orders, "new");
        nats.plain().jetStream().publish(name + ".eu.fr", "fr".getBytes(UTF_8));

        eventually(() -> {
            assertThat(all).containsExactlyInAnyOrder("new", "fr");
            assertThat(fresh).containsExactly("new");
            assertThat(List.of(eu, copy)).containsOnly(List.of("fr"));
        });
        for (String wildcard : List.of("eu", "all")) {
            assertThatThrownBy(() -> broker.publish(Topic.text(wildcard), "x"))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining(stream + "/subject");
        }
    }

    @Test
    void boundGroupGoesOnWhereItsConsumerIsAndCreatesNothing() throws Exception {
        nats.addStream(stream, name);
        for (String text : List.of("old", "new")) {
            nats.plain().jetStream().publish(name, text.getBytes(UTF_8));
        }
        addConsumer(ConsumerConfiguration.builder()
                .durable("WORKERS")
                .deliverPolicy(DeliverPolicy.ByStartSequence)
                .startSequence(2)
                .maxBatch(5));
        MessageBroker broker = nats.connect(builder -> builder.provision(false)
                .option("bind.topic.orders", stream + "/" + name)
                .option("bind.group.g", "WORKERS"));

        List<String> got = collect(broker, orders, SubscribeOptions.group("g").withoutDeadLetters());
        broker.publishAll(orders, Fixture.numbers(0, 20));

        eventually(() -> assertThat(got).hasSize(21).contains("new"));
        assertThat(nats.manage().getConsumerNames(stream)).containsExactly("WORKERS");
    }

    @Test
    void consumerThatCouldDropMessagesIsRefused() throws Exception {
        nats.addStream(stream, name);
        addConsumer(ConsumerConfiguration.builder().durable("limited").maxDeliver(3));
        addConsumer(ConsumerConfiguration.builder().durable("cumulative").ackPolicy(AckPolicy.All));
        addConsumer(ConsumerConfiguration.builder().durable("pushed").deliverSubject("out." + name));
        MessageBroker broker = nats.connect();

        for (String group : List.of("limited", "cumulative", "pushed")) {
            assertThatThrownBy(() -> broker.subscribe(Topic.text(stream), group, message -> {}))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContainingAll(group, "explicit acknowledgement");
        }
    }

    @Test
    void wrongBindingsAreNamed() throws Exception {
        nats.addStream(stream, name);
        Map.of(
                        stream + "/elsewhere",
                        "does not take the subject",
                        stream + "/a..b",
                        "no valid subject",
                        "two words",
                        "cannot name a stream",
                        "ABSENT/subject",
                        "ABSENT does not exist")
                .forEach((binding, complaint) -> assertThatThrownBy(
                                () -> nats.connect(builder -> builder.option("bind.topic.orders", binding))
                                        .publish(orders, "x"))
                        .isInstanceOf(ConfigurationException.class)
                        .hasMessageContaining(complaint));
    }

    @Test
    void absentStreamThatMayNotBeCreatedKeepsTheCause() {
        MessageBroker broker = nats.connect(builder -> builder.provision(false));

        assertThatThrownBy(() -> broker.publish(Topic.text(name), "x"))
                .isInstanceOfSatisfying(
                        JetStreamStreamException.class,
                        e -> assertThat(e.stream()).isEqualTo(name))
                .cause()
                .isInstanceOfSatisfying(
                        JetStreamApiException.class,
                        e -> assertThat(e.getApiErrorCode()).isEqualTo(10059));
    }

    @Test
    void absentConsumerThatMayNotBeCreatedIsNamed() {
        nats.connect().admin().declare(Topic.text(name), "declared");
        MessageBroker broker = nats.connect(builder -> builder.provision(false));

        assertThatThrownBy(() -> collect(
                        broker,
                        Topic.text(name),
                        SubscribeOptions.group("other").withoutDeadLetters()))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("\"other\"", name);
    }

    @Test
    void refusedStreamKeepsTheCauseAndSuggestsTheBinding() throws Exception {
        nats.addStream(stream, name + ".*");

        assertThatThrownBy(() -> nats.connect().admin().declare(Topic.text(name + ".new")))
                .isInstanceOf(JetStreamStreamException.class)
                .hasMessageContaining(stream + "/" + name + ".new")
                .hasCauseInstanceOf(JetStreamApiException.class);
        assertThatThrownBy(() -> nats.connect(builder -> builder.option("replicationFactor", "3"))
                        .admin()
                        .declare(Topic.text(name)))
                .isInstanceOf(JetStreamStreamException.class)
                .hasMessageContaining("replicationFactor");
    }

    @Test
    void messageTooLargeForDeadLettersIsReportedAndKept() throws Exception {
        nats.addStream(name, name);
        Queue<Throwable> errors = new ConcurrentLinkedQueue<>();
        MessageBroker broker = nats.connect(builder -> builder.observer(new MessagingObserver() {
            @Override
            public void onDispatchError(Message<?> message, Throwable error) {
                errors.add(error);
            }
        }));
        broker.subscribe(Topic.bytes(name), "g", message -> {
            throw new PermanentFailureException("Always.");
        });

        nats.plain().jetStream().publish(name, new byte[(int) nats.plain().getMaxPayload()]);

        eventually(() -> assertThat(errors)
                .anyMatch(error ->
                        error instanceof PublishException && error.getMessage().contains("the limit is")));
        assertThat(nats.manage().getConsumerInfo(name, "g").getNumAckPending()).isEqualTo(1);
    }

    private void addConsumer(ConsumerConfiguration.Builder config) throws Exception {
        nats.manage().addOrUpdateConsumer(stream, config.build());
    }
}
