package dev.waybill.jdbc;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageBroker;
import dev.waybill.Topic;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs each test on each kind of database, in an empty one, beside a memory broker. */
@ParameterizedClass
@EnumSource(Db.class)
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class DatabaseCase {
    /** Its messages start with their key and a dash. */
    static final Topic<String> ORDERS = Topic.text("orders").keyedBy(DatabaseCase::keyOf);

    /** Longer than any test, so that one that passes with it owes nothing to polling. */
    static final Duration NEVER = Duration.ofHours(1);

    @Parameter
    Db db;

    final Wire wire = new Wire();
    Pool pool;
    Database database;
    MessageBroker broker;
    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    @BeforeEach
    void connect() {
        pool = closing(new Pool(db.server().createDatabase()));
        database = Database.over(pool);
        broker = broker("memory://?maxMessageBytes=2KiB");
    }

    @AfterEach
    void disconnect() throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }

    <T extends AutoCloseable> T closing(T resource) {
        open.push(resource);
        return resource;
    }

    MessageBroker broker(String url) {
        return closing(
                MessageBroker.builder().url(url).decorateTransport(wire::around).build());
    }

    Outbox.Builder outbox() {
        return Outbox.builder(database, broker).createTables(true).pollInterval(NEVER);
    }

    Outbox relaying() {
        return closing(outbox().start());
    }

    Outbox writing() {
        return closing(outbox().relay(false).start());
    }

    void commit(Outbox outbox, String... orders) throws Exception {
        commit(outbox, ORDERS, List.of(orders));
    }

    void commit(Outbox outbox, Topic<String> topic, List<String> messages) throws Exception {
        database.inTransaction(connection -> messages.forEach(message -> outbox.publish(topic, message)));
    }

    static ConditionFactory await() {
        return Awaitility.await()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(60));
    }

    static void awaitEmpty(Outbox outbox) {
        await().until(() -> outbox.countWaiting() == 0);
    }

    /** Messages that take that many keys in turn. */
    static List<String> orders(int count, int keys) {
        return IntStream.range(0, count)
                .mapToObj(i -> "k" + (i % keys) + "-" + i)
                .toList();
    }

    static void assertSameForEachKey(List<String> actual, List<String> expected) {
        assertThat(byKey(actual)).isEqualTo(byKey(expected));
    }

    private static Map<String, List<String>> byKey(List<String> messages) {
        return messages.stream().collect(groupingBy(DatabaseCase::keyOf));
    }

    private static String keyOf(String message) {
        return message.substring(0, message.indexOf('-'));
    }
}
