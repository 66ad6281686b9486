package dev.waybill.rabbitmq;

import static dev.waybill.rabbitmq.Fixture.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import dev.waybill.Admin;
import dev.waybill.GroupDescription;
import dev.waybill.GroupDescription.State;
import dev.waybill.MessageBroker;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.spi.Catalog;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Transport;
import dev.waybill.testservers.RabbitServer.Rights;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * The queue that stands in for the listing which AMQP lacks. Each test has a virtual host, and so a queue, to itself.
 */
class CatalogTest {
    private static final String CATALOG = "waybill.catalog";
    private static final Destination RUNG = new Destination("waybill.delay.1s.orders", Kind.REDELIVERIES, false, 1);

    @AutoClose
    private final Fixture rabbit = new Fixture();

    private final Topic<String> orders = Topic.text("orders");

    @Test
    void entriesAreLinesAndARestartAddsNone() throws Exception {
        rabbit.moveToOwnHost(Map.of());
        rabbit.plain().queueDeclare("old queue", true, false, false, Map.of());
        for (int run = 0; run < 2; run++) {
            rabbit.connect("bind.group.audit=old%20queue").admin().declare(orders, "billing", "audit");
        }
        Admin unbound = rabbit.connect().admin();
        assertThat(unbound.groups("orders")).map(GroupDescription::name).containsExactly("billing", "old queue");
        unbound.deleteGroup("orders", "billing");

        assertThat(bodies())
                .filteredOn(body -> !body.contains(".old-queue-"))
                .containsExactly(
                        "+topic orders",
                        "+group orders billing",
                        "+queue waybill.redeliver.orders.billing",
                        "+bound orders old+queue",
                        "-group orders billing",
                        "-queue waybill.redeliver.orders.billing");
    }

    @Test
    void lookingLogsNoErrorAndWhatIsDeletedByHandIsStruckOffOnce() throws Exception {
        rabbit.moveToOwnHost(Map.of());
        Catalog catalog = transport(rabbit.url("guest")).unwrap(Catalog.class).orElseThrow();
        assertThat(catalog.existing(Set.of(RUNG))).isEmpty();
        assertThat(catalog.existing(Set.of(RUNG))).isEmpty();
        transport(rabbit.url("guest")).declare(RUNG, true);
        assertThat(catalog.existing(Set.of(RUNG))).containsExactly(RUNG.name());
        assertThat(rabbit.errors())
                .as("before creating it")
                .filteredOn(e -> e.contains(RUNG.name()))
                .hasSize(1);

        rabbit.plain().queueDelete(RUNG.name());
        for (int look = 0; look < 3; look++) {
            assertThat(catalog.existing(Set.of(RUNG))).isEmpty();
        }

        assertThat(rabbit.errors())
                .as("and around striking it off")
                .filteredOn(e -> e.contains(RUNG.name()))
                .hasSize(3);
    }

    @Test
    void longOrMuchReadQueueIsSummedUpAndALostOneRestored() throws Exception {
        rabbit.moveToOwnHost(Map.of());
        Admin admin = rabbit.connect().admin();
        admin.declare(orders);
        Channel plain = rabbit.plain();
        plain.confirmSelect();
        for (int i = 0; i < CatalogQueue.LONGEST; i++) {
            plain.basicPublish(
                    "",
                    CATALOG,
                    null,
                    List.of("+topic gone", "%junk", "+topic %", "-topic gone")
                            .get(i % 4)
                            .getBytes(UTF_8));
        }
        plain.waitForConfirmsOrDie();
        assertThat(admin.topics()).containsExactly("orders");
        assertThat(bodies()).containsExactly("+topic orders");

        plain.queueDelete(CATALOG);
        assertThat(admin.topics()).containsExactly("orders");
        admin.declare(Topic.text("stock"));
        assertThat(bodies()).containsExactly("+topic orders", "+topic stock");

        for (int reading = 0; reading < CatalogQueue.MOST_READINGS; reading++) {
            bodies();
        }
        assertThat(rabbit.connect().admin().topics()).containsExactly("orders", "stock");
        assertThat(bodies()).containsExactly("+topic orders\n+topic stock", "");
    }

    @Test
    void delayedMessagesAreFoundAfterTheQueueIsLostOrByAUserWhoMayNotReadIt() throws Exception {
        rabbit.moveToOwnHost(Map.of("limited", new Rights("^$", ".*", "^(?!waybill[.]catalog$)")));
        Transport first = transport(rabbit.url("guest"));
        Destination topic = new Destination("orders", Kind.TOPIC, false, 1);
        first.declare(topic, true);
        first.declare(RUNG, true);

        Catalog limited = transport(rabbit.url("limited")).unwrap(Catalog.class).orElseThrow();
        assertThat(limited.existing(Set.of(RUNG))).containsExactly(RUNG.name());
        assertThat(limited.existing(Set.of(RUNG))).containsExactly(RUNG.name());
        assertThatThrownBy(limited::topics).hasMessageContaining(CATALOG);

        rabbit.plain().queueDelete(CATALOG);
        Transport next = transport(rabbit.url("guest"));
        next.declare(topic, true);
        assertThat(next.unwrap(Catalog.class).orElseThrow().existing(Set.of(RUNG)))
                .containsExactly(RUNG.name());
        assertThat(bodies()).contains("+topic orders", "+queue " + RUNG.name());
    }

    @Test
    void stalledReaderHoldsUpOneRegistrationAndTheOthersAreMadeLater() throws Exception {
        rabbit.moveToOwnHost(Map.of());
        Destination known = new Destination("orders", Kind.TOPIC, false, 1);
        transport(rabbit.url("guest")).declare(known, true);
        Channel stalled = rabbit.plain();
        stalled.basicConsume(CATALOG, (tag, message) -> {}, tag -> {});
        Duration timeout = Duration.ofSeconds(4);
        Transport starting = transport(rabbit.url("guest") + "?connectTimeout=" + timeout.toSeconds() + "s");
        starting.declare(known, true);
        List<String> topics = Fixture.numbers(0, 10);

        Deadline aTimeoutEach = Deadline.after(timeout.multipliedBy(topics.size()));
        topics.forEach(topic -> starting.declare(new Destination(topic, Kind.TOPIC, false, 1), true));
        assertThat(aTimeoutEach.hasPassed()).isFalse();

        stalled.close();
        Admin another = rabbit.connect().admin();
        eventually(() -> assertThat(another.topics()).containsAll(topics));
    }

    @Test
    void pausedGroupIsRunningThoughItConsumesNothing() throws Exception {
        MessageBroker broker = rabbit.connect();
        broker.subscribe(Topic.text(rabbit.name), "billing", message -> {}).pause();
        Channel plain = rabbit.plain();
        eventually(() -> assertThat(plain.consumerCount(Names.group(rabbit.name, "billing")))
                .isZero());

        assertThat(broker.admin().groups(rabbit.name))
                .containsExactly(new GroupDescription(rabbit.name, "billing", State.RUNNING, OptionalInt.of(1)));
    }

    @Test
    void broadcastHearsItsTopicAgainAfterADeletion() {
        Topic<String> topic = Topic.text(rabbit.name).allowingNoSubscribers();
        Seen seen = new Seen();
        rabbit.connect().subscribe(topic, SubscribeOptions.broadcast(), seen);
        MessageBroker broker = rabbit.connect();

        broker.admin().deleteTopic(rabbit.name);

        eventually(() -> {
            broker.publish(topic, "again");
            assertThat(seen.payloads()).isNotEmpty();
        });
    }

    @Test
    void anyNameSurvivesAsAnEntry() {
        Random random = new Random(5);
        for (int i = 0; i < 2_000; i++) {
            Entry entry = new Entry(Entry.Type.BOUND, awkwardName(random), awkwardName(random));
            assertThat(entry.text()).hasLineCount(1);
            assertThat(Entry.parse(entry.text())).contains(entry);
        }
    }

    private static String awkwardName(Random random) {
        String letters = "a.+-% \n\r/語";
        return random.ints(1 + random.nextInt(6), 0, letters.length())
                .collect(StringBuilder::new, (name, at) -> name.append(letters.charAt(at)), StringBuilder::append)
                .toString();
    }

    private Transport transport(String url) {
        AtomicReference<Transport> port = new AtomicReference<>();
        rabbit.connect(MessageBroker.builder().url(url).decorateTransport(transport -> {
            port.set(transport);
            return transport;
        }));
        return port.get();
    }

    /** Reads the queue as a plain client may, and hands it all back. */
    private List<String> bodies() throws Exception {
        try (Channel plain = rabbit.plain()) {
            AMQP.Queue.DeclareOk queue;
            do {
                queue = plain.queueDeclarePassive(CATALOG);
            } while (queue.getConsumerCount() > 0 || queue.getMessageCount() == 0);
            BlockingQueue<String> arrived = new LinkedBlockingQueue<>();
            plain.basicQos(Loan.LARGEST);
            plain.basicConsume(CATALOG, (tag, message) -> arrived.add(new String(message.getBody(), UTF_8)), tag -> {});
            List<String> bodies = new ArrayList<>();
            while (bodies.size() < queue.getMessageCount()) {
                bodies.add(arrived.take());
            }
            return bodies;
        }
    }
}
