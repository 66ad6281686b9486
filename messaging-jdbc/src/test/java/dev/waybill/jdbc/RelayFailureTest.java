package dev.waybill.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.zaxxer.hikari.HikariDataSource;
import dev.waybill.BrokerUnavailableException;
import dev.waybill.Topic;
import dev.waybill.spi.TransportException.Fault;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RelayFailureTest extends DatabaseCase {
    private static final Topic<String> AUDIT = Topic.text("audit");
    private static final String HUGE = "x".repeat(3_000);

    @Test
    void ridesOutABrokerOutage() throws Exception {
        wire.faults = body -> Fault.UNAVAILABLE;
        Outbox outbox = relaying();
        List<String> orders = orders(200, 2 * Holds.MOST_KEYS);
        commit(outbox, ORDERS, orders);
        awaitProblem(outbox, "cannot send to orders", "UNAVAILABLE");
        assertThat(outbox.countWaiting()).isEqualTo(200);

        wire.faults = body -> null;
        awaitEmpty(outbox);
        assertSameForEachKey(wire.stored(), orders);
        assertThat(outbox.countSetAside()).isZero();
        await().until(() -> outbox.health().isUp());
    }

    @Test
    void aKeyThatKeepsFailingHoldsUpNoOtherHoweverManyRowsItHas() throws Exception {
        wire.faults = body -> body.equals("k0-0") ? Fault.UNAVAILABLE : null;
        Outbox outbox = relaying();
        List<String> stuck = orders(Backlog.BATCH_ROWS + 10, 1);
        commit(outbox, ORDERS, stuck);
        commit(outbox, "other-1");
        await().until(() -> !wire.stored().isEmpty());
        assertThat(wire.stored()).containsExactly("other-1");

        wire.faults = body -> null;
        awaitEmpty(outbox);
        assertThat(wire.stored().subList(1, stuck.size() + 1)).isEqualTo(stuck);
    }

    @Test
    void keysThatTakeLongerToFailThanTheyAreHeldLeaveTurnsToTheOthers() throws Exception {
        Holds holds = new Holds();
        Lane first = new Lane("orders", ByteBuffer.wrap(new byte[] {1}));
        Lane second = new Lane("orders", ByteBuffer.wrap(new byte[] {2}));
        Throwable timeout = new BrokerUnavailableException("No answer.", null);
        holds.afterTurn(Map.of(first, timeout));
        holds.afterTurn(Map.of(second, timeout));
        await().until(() -> holds.nanosToNextTrial().orElseThrow() == 0);
        assertThat(holds.beforeLook()).containsExactlyInAnyOrder(first, second);
        holds.afterTurn(Map.of());
        assertThat(holds.beforeLook()).doesNotContain(first);
    }

    @Test
    void aTopicWithNoGroupWaitsForOneAndHoldsUpNoOther() throws Exception {
        wire.faults = body -> body.startsWith("k") ? Fault.NO_SUBSCRIBERS : null;
        Outbox outbox = relaying();
        List<String> orders = orders(Backlog.BATCH_ROWS + 10, 100);
        commit(outbox, ORDERS, orders);
        commit(outbox, AUDIT, List.of("audit-1"));
        await().until(() -> wire.stored().equals(List.of("audit-1")));
        awaitProblem(outbox, "Declare the group ahead");

        wire.faults = body -> null;
        awaitEmpty(outbox);
        assertSameForEachKey(wire.stored().subList(1, orders.size() + 1), orders);
        assertThat(outbox.countSetAside()).isZero();
    }

    @Test
    void aTopicThatTheBrokerRefusesSetsNothingAside() throws Exception {
        wire.declarationFaults = topic -> topic.equals("orders") ? Fault.REFUSED : null;
        Outbox outbox = relaying();
        commit(outbox, "a-1", "a-2", "b-1");
        awaitProblem(outbox, "REFUSED");
        wire.declarationFaults = topic -> null;
        awaitEmpty(outbox);
        assertSameForEachKey(wire.stored(), List.of("a-1", "a-2", "b-1"));
    }

    @Test
    void aRefusalThatIsNotRepeatedSetsNothingAside() throws Exception {
        AtomicInteger sends = new AtomicInteger();
        wire.faults = body -> sends.incrementAndGet() == 2 ? Fault.REFUSED : null;
        Outbox outbox = relaying();
        commit(outbox, "a-1", "a-2", "a-3");
        awaitEmpty(outbox);
        assertThat(wire.stored()).containsExactly("a-1", "a-2", "a-3");
    }

    @Test
    void setsAsideWhatIsTooLargeUntilItIsRequeued() throws Exception {
        Outbox outbox = relaying();
        commit(outbox, "a-1", "a-2" + HUGE, "b-1", "a-3", "a-4" + HUGE, "a-5" + HUGE);
        awaitEmpty(outbox);
        assertSameForEachKey(wire.stored(), List.of("a-1", "b-1", "a-3"));
        assertThat(outbox.countSetAside()).isEqualTo(3);
        assertThat(outbox.setAside(2)).hasSize(2).allSatisfy(aside -> {
            assertThat(aside.topic()).isEqualTo("orders");
            assertThat(aside.key()).contains("a");
            assertThat(aside.reason()).contains(aside.messageId(), "the limit is 2048");
            assertThat(aside.time()).isCloseTo(Instant.now(), within(10, ChronoUnit.MINUTES));
        });
        outbox.close();

        broker = broker("memory://");
        Outbox roomy = relaying();
        long second = roomy.setAside(2).get(1).sequence();
        assertThat(roomy.requeue(second)).isTrue();
        assertThat(roomy.requeue(second)).isFalse();
        assertThat(roomy.requeueAll()).isEqualTo(2);
        awaitEmpty(roomy);
        assertThat(wire.stored()).endsWith("a-4" + HUGE, "a-2" + HUGE, "a-5" + HUGE);
        assertThat(roomy.setAside(10)).isEmpty();
    }

    @Test
    void setsAsideRowsThatCannotBeRead() throws Exception {
        Outbox writer = writing();
        commit(writer, "a-1", "a-2", "a-3", "a-4");
        pool.update("UPDATE waybill_outbox SET topic = 'no such name' WHERE id = 1");
        pool.update("UPDATE waybill_outbox SET topic_settings = 'colour=red' WHERE id = 2");
        pool.update("UPDATE waybill_outbox SET message_id = '100%' WHERE id = 3");
        awaitEmpty(relaying());
        assertThat(wire.stored()).containsExactly("a-4");
        assertThat(writer.setAside(10))
                .extracting(SetAside::reason)
                .hasSize(3)
                .allMatch(reason -> reason.startsWith("The row cannot be read"))
                .anyMatch(reason -> reason.contains("colour"));
    }

    @Test
    void ridesOutACrashOfTheDatabaseInMidSend() throws Exception {
        List<String> orders = orders(20, 2);
        commit(writing(), ORDERS, orders);
        AtomicInteger sends = new AtomicInteger();
        wire.afterStoring = body -> {
            if (sends.incrementAndGet() == 5) {
                db.server().kill();
            }
        };
        Outbox outbox = relaying();
        try {
            awaitProblem(outbox, "failed, and keeps trying");
        } finally {
            db.server().restart();
        }
        await().until(() -> outbox.health().isUp());
        await().ignoreExceptions().until(() -> outbox.countWaiting() == 0);
        assertSameForEachKey(wire.firstCopies(), orders);
    }

    @Test
    void givesConnectionsBackAsTheyCame() throws Exception {
        HikariDataSource single = closing(new Pool(pool.getJdbcUrl()));
        single.setMaximumPoolSize(1);
        single.setAutoCommit(false);
        single.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
        String settings = db == Db.MARIADB
                ? "SELECT CONCAT_WS(',', @@wait_timeout, @@net_write_timeout, @@tx_isolation, CONNECTION_ID())"
                : "SELECT string_agg(setting, ',') || pg_backend_pid() FROM pg_settings";
        database = Database.over(single);
        String before = ask(single, settings);
        try (Outbox outbox = outbox().start()) {
            commit(outbox, "a-1");
            awaitEmpty(outbox);
        }
        assertThat(ask(single, settings)).isEqualTo(before);

        database = Database.over(pool);
        Outbox next = relaying();
        commit(next, "a-2");
        awaitEmpty(next);
    }

    private static String ask(HikariDataSource pool, String question) throws Exception {
        try (Connection connection = pool.getConnection()) {
            return Sql.query(connection, question, row -> row.getString(1)).get(0);
        }
    }

    private static void awaitProblem(Outbox outbox, String... parts) {
        await().untilAsserted(() -> assertThat(outbox.health().problems())
                .singleElement()
                .asString()
                .contains(parts));
    }
}
