package dev.waybill.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.spi.TransportException.Fault;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RelayOrderTest extends DatabaseCase {
    private static final Duration POLL = Duration.ofMillis(20);

    @Test
    void sendsARowThatCommitsAfterHigherIdsHaveGoneAndWaitsForNoOpenTransaction() throws Exception {
        Outbox writer = writing();
        List<String> before = orders(Backlog.BATCH_ROWS + 10, 7);
        try (Connection slow = pool.begin()) {
            writer.publish(slow, ORDERS, "slow-1");
            commit(writer, ORDERS, before);
            writer.publish(slow, ORDERS, "slow-2");
            Outbox relay = relaying();
            awaitEmpty(relay);
            commit(relay, "quick-1");
            awaitEmpty(relay);
            assertThat(wire.stored()).hasSize(before.size() + 1);

            slow.commit();
            commit(relay, "slow-3");
            awaitEmpty(relay);
        }
        assertThat(wire.stored()).endsWith("slow-1", "slow-2", "slow-3");
    }

    @Test
    void waitsForNoOpenTransactionWhateverThePlannerThinksOfASmallTable() throws Exception {
        Outbox outbox = relaying();
        try (Connection slow = pool.begin()) {
            writing().publish(slow, ORDERS, "slow-1");
            for (int rows : List.of(1, 2, 5, 50, 1)) {
                commit(outbox, ORDERS, orders(rows, 1));
                awaitEmpty(outbox);
            }
        }
        assertThat(wire.stored()).hasSize(59);
    }

    @Test
    void keepsTheOrderOfATransactionThatCommitsBetweenTwoBatches() throws Exception {
        Outbox writer = writing();
        CompletableFuture<Void> sending = new CompletableFuture<>();
        CompletableFuture<Void> committed = new CompletableFuture<>();
        wire.afterStoring = body -> {
            sending.complete(null);
            committed.join();
        };
        try (Connection slow = pool.begin()) {
            writer.publish(slow, ORDERS, "slow-1");
            commit(writer, ORDERS, orders(Backlog.BATCH_ROWS + 1, 50));
            writer.publish(slow, ORDERS, "slow-2");
            commit(writer, "last-1");
            Outbox relay = relaying();
            sending.get();
            slow.commit();
            commit(relay, "slow-3"); // Nor does a relay in mid-turn hold up a writer.
            committed.complete(null);
            awaitEmpty(relay);
        }
        assertThat(wire.stored())
                .filteredOn(body -> body.startsWith("slow"))
                .containsExactly("slow-1", "slow-2", "slow-3");
    }

    @Test
    void drainsMoreThanOneLookFindsWithoutBeingAsked() throws Exception {
        List<String> orders = orders(Backlog.SHORTEST_LOOK + 1, 3);
        commit(writing(), ORDERS, orders);
        awaitEmpty(relaying());
        assertSameForEachKey(wire.stored(), orders);
    }

    @Test
    void severalRelaysSendEachRowOnceInItsKeysCommitOrder() throws Exception {
        List<String> committed = raceWriters();
        assertSameForEachKey(wire.stored(), committed);
    }

    @Test
    void firstCopiesKeepTheirOrderThroughFailedAndUnconfirmedSends() throws Exception {
        Random random = new Random(7);
        wire.faults = body -> switch (random.nextInt(25)) {
            case 0 -> Fault.UNAVAILABLE;
            case 1 -> Fault.OUTCOME_UNKNOWN;
            default -> null;
        };
        List<String> committed = raceWriters();
        assertSameForEachKey(wire.firstCopies(), committed);
        assertThat(wire.stored()).hasSizeGreaterThan(committed.size());
    }

    @Test
    void aFrozenRelayIsReplacedAndCanOnlyRepeatWhenItThaws() throws Exception {
        List<String> orders = orders(30, 1);
        commit(writing(), ORDERS, orders);
        Valve valve = new Valve();
        CompletableFuture<Void> frozen = new CompletableFuture<>();
        AtomicInteger sends = new AtomicInteger();
        wire.faults = body -> {
            if (sends.incrementAndGet() == 10) {
                valve.freeze();
                frozen.complete(null);
                valve.pass();
            }
            return null;
        };
        Outbox first = relayBehind(valve, Duration.ofSeconds(1));
        closing(valve::thaw);
        frozen.get();

        Outbox second = closing(outbox().pollInterval(POLL).start());
        commit(second, "k0-later");
        awaitEmpty(second);
        second.close();
        int beforeThaw = wire.stored().size();
        valve.thaw();
        commit(writing(), "k0-last");
        awaitEmpty(first);

        assertThat(wire.firstCopies())
                .isEqualTo(Stream.concat(orders.stream(), Stream.of("k0-later", "k0-last"))
                        .toList());
        assertThat(wire.stored())
                .as("only the send that was under way is repeated")
                .hasSize(beforeThaw + 2);
    }

    @Test
    void aRelayThatWaitsForASlowBrokerKeepsItsTurn() throws Exception {
        commit(writing(), "a-1", "a-2");
        CompletableFuture<Void> sending = new CompletableFuture<>();
        CompletableFuture<Void> answer = new CompletableFuture<>();
        wire.afterStoring = body -> {
            sending.complete(null);
            answer.join();
        };
        Valve valve = new Valve();
        relayBehind(valve, Duration.ofSeconds(2));
        sending.get();
        Outbox second = closing(outbox().pollInterval(POLL).start());
        await().until(() -> valve.count("SELECT 1") >= 6); // There are four to a takeover.
        answer.complete(null);
        awaitEmpty(second);
        assertThat(wire.stored()).containsExactly("a-1", "a-2");
    }

    private Outbox relayBehind(Valve valve, Duration takeover) {
        return closing(Outbox.builder(Database.over(valve.before(pool)), broker)
                .pollInterval(POLL)
                .takeoverAfter(takeover)
                .start());
    }

    /** Three instances number a few keys' messages under row locks, and roll some back. Returns what committed. */
    private List<String> raceWriters() throws Exception {
        int keys = 6;
        pool.update("CREATE TABLE counters (id integer PRIMARY KEY, n integer NOT NULL)");
        for (int key = 0; key < keys; key++) {
            pool.update("INSERT INTO counters VALUES (?, 0)", key);
        }
        List<Outbox> instances = List.of(relaying(), relaying(), relaying());
        List<Callable<Void>> writers = IntStream.range(0, 6)
                .<Callable<Void>>mapToObj(seed -> () -> {
                    Random random = new Random(seed);
                    for (int i = 0; i < 40; i++) {
                        count(instances.get(seed % 3), random.nextInt(keys), random.nextInt(8) > 0);
                    }
                    return null;
                })
                .toList();
        ExecutorService threads = Executors.newFixedThreadPool(writers.size());
        closing(threads::shutdownNow);
        for (Future<Void> writer : threads.invokeAll(writers)) {
            writer.get();
        }
        awaitEmpty(instances.get(0));

        List<String> committed = new ArrayList<>();
        for (int key = 0; key < keys; key++) {
            for (long n = 1, last = pool.number("SELECT n FROM counters WHERE id = " + key); n <= last; n++) {
                committed.add(key + "-" + n);
            }
        }
        return committed;
    }

    private void count(Outbox outbox, int key, boolean commit) throws Exception {
        try (Connection connection = pool.begin()) {
            Sql.update(connection, "UPDATE counters SET n = n + 1 WHERE id = ?", key);
            int n = Sql.query(connection, "SELECT n FROM counters WHERE id = ?", row -> row.getInt(1), key)
                    .get(0);
            outbox.publish(connection, ORDERS, key + "-" + (commit ? n : "rolled back"));
            if (commit) {
                connection.commit();
            } else {
                connection.rollback();
            }
        }
    }
}
