package dev.waybill.pubsub;

import com.google.cloud.pubsub.v1.SubscriptionAdminClient;
import com.google.cloud.pubsub.v1.TopicAdminClient;
import dev.waybill.BrokerBuilder;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.testservers.Ports;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** A test with a project of its own on the emulator. */
@ExtendWith(Emulator.class)
abstract class PubSubCase {
    static final Duration PATIENCE = Duration.ofSeconds(60);
    static final Topic<String> PLAIN = Topic.text("plain");

    /** A payload's key is its first letter. */
    static final Topic<String> KEYED = Topic.text("keyed").keyedBy(text -> text.substring(0, 1));

    final String project = "p-" + UUID.randomUUID();
    private final List<MessageBroker> brokers = new CopyOnWriteArrayList<>();

    Wiretap wire;

    /** An instance with every right, which the wiretap does not see. */
    MessageBroker operator;

    @BeforeEach
    void open() {
        wire = new Wiretap();
        operator = keep(MessageBroker.builder().url(url("emulator")));
    }

    @AfterEach
    void close() {
        wire.relent();
        brokers.forEach(MessageBroker::close);
        wire.close();
    }

    MessageBroker connect() {
        return connect(builder -> builder);
    }

    MessageBroker connect(UnaryOperator<BrokerBuilder> settings) {
        return keep(settings.apply(MessageBroker.builder().url(url("emulator")).customize(wire)));
    }

    /** An instance that takes the emulator for the real service. */
    MessageBroker connectAsIfReal() {
        return keep(MessageBroker.builder().url(url("endpoint")).customize(wire));
    }

    String url(String option) {
        return "pubsub://%s?%s=%s:%d&requestTimeout=60s"
                .formatted(project, option, Ports.HOST, Emulator.server().port());
    }

    private MessageBroker keep(BrokerBuilder builder) {
        MessageBroker broker = builder.build();
        brokers.add(broker);
        return broker;
    }

    TopicAdminClient topics() {
        return operator.unwrap(TopicAdminClient.class).orElseThrow();
    }

    SubscriptionAdminClient subscriptions() {
        return operator.unwrap(SubscriptionAdminClient.class).orElseThrow();
    }

    String topic(String id) {
        return "projects/" + project + "/topics/" + id;
    }

    String subscription(String id) {
        return "projects/" + project + "/subscriptions/" + id;
    }

    static List<Message<String>> collect(MessageBroker broker, Topic<String> topic, SubscribeOptions options) {
        List<Message<String>> got = new CopyOnWriteArrayList<>();
        broker.subscribe(topic, options, got::add);
        return got;
    }

    static List<String> payloads(MessageBroker broker, Topic<String> topic, SubscribeOptions options) {
        List<String> got = new CopyOnWriteArrayList<>();
        broker.subscribe(topic, options, message -> got.add(message.payload()));
        return got;
    }

    static void eventually(ThrowingRunnable assertions) {
        Awaitility.await()
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollInterval(Duration.ofMillis(20))
                .atMost(PATIENCE)
                .untilAsserted(assertions);
    }
}
