package dev.waybill.servicebus;

import com.azure.messaging.servicebus.ServiceBusClientBuilder;
import com.azure.messaging.servicebus.ServiceBusSenderClient;
import com.azure.messaging.servicebus.administration.ServiceBusAdministrationClient;
import dev.waybill.BrokerBuilder;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.Topic;
import dev.waybill.testservers.servicebus.EntityView;
import dev.waybill.testservers.servicebus.ServiceBusServer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;

/** Gives each test a stand-in of its own, and the plain SDK beside Waybill. */
abstract class ServiceBusCase {
    static final Duration PATIENCE = Duration.ofSeconds(60);
    static final Topic<String> PLAIN = Topic.text("orders");

    /** The key is what comes before the colon. */
    static final Topic<String> KEYED = PLAIN.keyedBy(text -> text.substring(0, text.indexOf(':')));

    static final String BILLING = "orders/subscriptions/billing";

    final ServiceBusServer server = ServiceBusServer.start();
    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    @AfterEach
    void closeAll() throws Exception {
        try (server) {
            server.heal();
            for (AutoCloseable each : open) {
                each.close();
            }
        }
    }

    <C extends AutoCloseable> C closing(C resource) {
        open.push(resource);
        return resource;
    }

    MessageBroker connect() {
        return connect(server.url(), builder -> builder);
    }

    MessageBroker connect(String url, UnaryOperator<BrokerBuilder> adjust) {
        return closing(adjust.apply(MessageBroker.builder().url(url)).build());
    }

    ServiceBusClientBuilder sdk() {
        return new ServiceBusClientBuilder().connectionString(server.url());
    }

    ServiceBusSenderClient sdkSender() {
        return closing(sdk().sender().topicName("orders").buildClient());
    }

    static ServiceBusAdministrationClient admin(MessageBroker broker) {
        return broker.unwrap(ServiceBusAdministrationClient.class).orElseThrow();
    }

    EntityView entity(String path) {
        return server.entity(path).orElseThrow();
    }

    static List<Message<String>> listen(MessageBroker broker, Topic<String> topic) {
        List<Message<String>> received = new CopyOnWriteArrayList<>();
        broker.subscribe(topic, "billing", received::add);
        return received;
    }

    static List<String> payloads(List<Message<String>> messages) {
        return messages.stream().map(Message::payload).toList();
    }

    static void await(String what, Callable<Boolean> condition) {
        Awaitility.await(what)
                .atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(20))
                .until(condition);
    }
}
