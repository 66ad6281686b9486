package dev.waybill.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Batching;
import dev.waybill.ConfigurationException;
import dev.waybill.EncodedMessage;
import dev.waybill.Endpoint;
import dev.waybill.InvalidMessageException;
import dev.waybill.Message;
import dev.waybill.MessageHandler;
import dev.waybill.PermanentFailureException;
import dev.waybill.PublishOptions;
import dev.waybill.PullOptions;
import dev.waybill.RequestOptions;
import dev.waybill.RespondOptions;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.TryLaterException;
import dev.waybill.events.EventType;
import dev.waybill.events.IntegrationEvents;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class InboxTest extends DatabaseCase {
    private Inbox inbox;

    record Placed(String order) {}

    @BeforeEach
    void createTables() throws SQLException {
        inbox = closing(Inbox.builder(database).createTables(true).start());
        pool.update("CREATE TABLE effects (id serial, what varchar(100))");
    }

    @Test
    void aRepeatHasNoSecondEffect() throws Exception {
        broker.subscribe(ORDERS, group("billing"), this::apply);
        publishWithId("a-1", "one");
        publishWithId("a-1 again", "one");
        publishWithId("a-2", "two");
        awaitEffects("a-1", "a-2");
    }

    @Test
    void aPullIsRefusedAndItsMessagesWait() throws Exception {
        CompletableFuture<Exception> thrown = new CompletableFuture<>();
        SubscribeOptions options = SubscribeOptions.group("script")
                .behavior((message, chain) -> {
                    try {
                        chain.proceed();
                    } catch (TryLaterException e) {
                        thrown.complete(e);
                        throw e;
                    }
                })
                .behavior(inbox);
        closing(broker.pull(ORDERS, options, PullOptions.defaults()));
        broker.publish(ORDERS, "a-1");
        await().until(thrown::isDone);
        assertThat(thrown.get()).cause().hasMessageContainingAll("pull of orders", "inbox.record");
        assertThat(pool.texts("SELECT message_id FROM waybill_inbox")).isEmpty();
    }

    @Test
    void eachGroupAndTopicHasItsOwnRecords() throws Exception {
        Topic<String> refunds = Topic.text("refunds");
        broker.subscribe(ORDERS, group("billing"), message -> apply("billing"));
        broker.subscribe(ORDERS, group("shipping"), message -> apply("shipping"));
        broker.subscribe(refunds, group("billing"), message -> apply("refund"));
        publishWithId("a-1", "o 1");
        broker.publish(refunds, "a-1", PublishOptions.defaults().id("o 1"));
        await().untilAsserted(() -> assertThat(effects()).containsExactlyInAnyOrder("billing", "shipping", "refund"));
        assertThat(pool.texts("SELECT CONCAT(group_name, ' ', topic, ' ', message_id) FROM waybill_inbox"))
                .containsExactlyInAnyOrder("billing orders o+1", "shipping orders o+1", "billing refunds o+1");
    }

    @Test
    void idsThatACollationOrAColumnWouldConfuseAreDistinct() throws Exception {
        broker.subscribe(ORDERS, group("billing"), this::apply);
        String tooLong = "é".repeat(100);
        List<String> ids = List.of("e", "E", "e ", "e+", "é", "e\0", "😀", "😁", tooLong + 1, tooLong + 2);
        for (int round = 0; round < 2; round++) {
            for (int i = 0; i < ids.size(); i++) {
                publishWithId("k0-" + i, ids.get(i));
            }
        }
        broker.publish(ORDERS, "k0-" + ids.size());
        awaitEffects(orders(ids.size() + 1, 1).toArray(String[]::new));
    }

    @Test
    void aFailedAttemptLeavesNeitherAnEffectNorARecord() throws Exception {
        AtomicInteger calls = new AtomicInteger();
        broker.subscribe(ORDERS, group("billing"), message -> {
            apply(message);
            switch (calls.incrementAndGet()) {
                case 1 -> throw new IllegalStateException("once");
                case 2 -> throw new PermanentFailureException("for good");
                default -> {}
            }
        });
        broker.publish(ORDERS, "a-1");
        await().until(() -> broker.deadLetters(ORDERS, "billing").count().orElseThrow() == 1);
        assertThat(effects()).isEmpty();
        broker.deadLetters(ORDERS, "billing").replay();
        awaitEffects("a-1");
    }

    @Test
    void aCopyThatArrivesMeanwhileWaitsAndThenRunsOnlyIfTheFirstFailed() throws Exception {
        Message<String> message = received();
        for (boolean commits : List.of(false, true)) {
            try (Connection first = pool.begin();
                    Connection second = pool.begin()) {
                assertThat(inbox.record(first, message)).isTrue();
                CompletableFuture<Boolean> copy = CompletableFuture.supplyAsync(() -> record(second, message));
                await().until(() -> pool.number(
                                db == Db.MARIADB
                                        ? "SELECT variable_value FROM information_schema.global_status WHERE variable_name = 'INNODB_ROW_LOCK_CURRENT_WAITS'"
                                        : "SELECT COUNT(*) FROM pg_locks WHERE NOT granted")
                        > 0);
                if (commits) {
                    first.commit();
                } else {
                    first.rollback();
                }
                assertThat(copy.get()).isEqualTo(!commits);
            }
        }
    }

    @Test
    void aHandlerThatSwallowsTheEndOfItsTransactionIsTriedAgain() throws Exception {
        assertTriedAgainAfter(message -> {
            if (db == Db.MARIADB) {
                database.connection().rollback(); // As the server does to a deadlock's victim.
                apply("half");
            } else {
                assertThatThrownBy(() -> Sql.execute(database.connection(), "SELECT 1 / 0"))
                        .isInstanceOf(SQLException.class);
            }
        });
    }

    @Test
    void aHandlerThatSwallowsTheFailureOfJoinedWorkIsTriedAgain() throws Exception {
        assertTriedAgainAfter(message -> assertThatThrownBy(() -> database.inTransaction(connection -> {
                    apply("half");
                    throw new PermanentFailureException("no");
                }))
                .isInstanceOf(PermanentFailureException.class));
    }

    @Test
    void aHandlerThatReturnsInterruptedIsTriedAgain() throws Exception {
        assertTriedAgainAfter(message -> Thread.currentThread().interrupt());
    }

    @Test
    void anEventHandlerPublishesThroughTheOutboxExactlyOnce() throws Exception {
        Outbox outbox = relaying();
        EventType<Placed> placed =
                EventType.of("placed", 1, Placed.class).on("events").keyedBy(event -> "all");
        IntegrationEvents events = IntegrationEvents.over(broker);
        events.group(group("billing"))
                .on(placed, event -> outbox.publish(ORDERS, event.payload().order()))
                .start();
        CompletableFuture<Message<String>> caused = new CompletableFuture<>();
        broker.subscribe(ORDERS, "audit", caused::complete);

        EncodedMessage event = events.encode(placed, new Placed("a-1"), PublishOptions.defaults());
        database.inTransaction(connection -> {
            outbox.forward(event);
            outbox.forward(event);
            outbox.forward(events.encode(placed, new Placed("a-2"), PublishOptions.defaults()));
        });
        await().until(() -> wire.stored().contains("a-2"));
        assertThat(wire.stored()).containsOnlyOnce("a-1");
        assertThat(caused.get().causationId()).contains(event.id());
    }

    @Test
    void aBatchIsOneTransactionWithoutItsRepeats() throws Exception {
        Queue<List<String>> batches = new ConcurrentLinkedQueue<>();
        for (String order : List.of("a-1", "a-1", "a-2", "a-3", "a-2", "a-4")) {
            publishWithId(order, order);
        }
        broker.subscribeBatch(ORDERS, group("billing"), new Batching(3, NEVER), batch -> {
            for (Message<String> message : batch) {
                apply(message);
            }
            assertThat(effects()).doesNotContainAnyElementsOf(batch.payloads());
            batches.add(batch.payloads());
        });
        awaitEffects("a-1", "a-2", "a-3", "a-4");
        assertThat(batches).containsExactly(List.of("a-1", "a-2"), List.of("a-3", "a-4"));
    }

    @Test
    void aBadMessageInABatchCostsItsNeighboursNeitherTheirEffectNorASecond() throws Exception {
        Topic<String> checked = ORDERS.validatedBy(order -> {
            if (order.equals("a-invalid")) {
                throw new InvalidMessageException("no");
            }
        });
        List<String> orders = List.of("a-1", "a-invalid", "a-2", "a-poison", "a-3", "a-later", "a-4", "a-5");
        broker.publishAll(ORDERS, orders);
        AtomicInteger deferrals = new AtomicInteger();
        SubscribeOptions options = group("billing")
                .retry(RetryPolicy.attempts(1))
                .behavior((message, chain) -> {
                    if (message.payload().equals("a-later") && deferrals.incrementAndGet() < 5) {
                        throw new TryLaterException(Duration.ofMillis(1));
                    }
                    chain.proceed();
                });
        broker.subscribeBatch(checked, options, Batching.defaults(), batch -> {
            for (Message<String> message : batch) {
                apply(message);
            }
            if (batch.payloads().contains("a-poison")) {
                throw new PermanentFailureException("no");
            }
        });
        awaitEffects("a-1", "a-2", "a-3", "a-later", "a-4", "a-5");
        assertThat(broker.deadLetters(ORDERS, "billing").count()).hasValue(2);
        assertThat(pool.number("SELECT COUNT(*) FROM waybill_inbox")).isEqualTo(6);
    }

    @Test
    void whatAFailedBatchMarkedAsDoneIsTriedAgain() throws Exception {
        broker.publishAll(ORDERS, List.of("a-1", "a-2"));
        AtomicInteger calls = new AtomicInteger();
        broker.subscribeBatch(ORDERS, group("billing"), new Batching(2, NEVER), batch -> {
            for (Message<String> message : batch) {
                apply(message);
                batch.markDone(message);
                if (calls.incrementAndGet() == 1) {
                    throw new IllegalStateException("once");
                }
            }
        });
        awaitEffects("a-1", "a-2");
    }

    @Test
    void aFullBatchFitsTheStack() throws Exception {
        List<String> orders = orders(500, 1);
        broker.publishAll(ORDERS, orders);
        broker.subscribeBatch(ORDERS, group("billing").retry(RetryPolicy.attempts(1)), Batching.defaults(), batch -> {
            for (Message<String> message : batch) {
                apply(message);
            }
        });
        awaitEffects(orders.toArray(String[]::new));
    }

    @Test
    void broadcastsAndRequestsAreHandledEveryTimeInATransaction() throws Exception {
        broker.subscribe(ORDERS, SubscribeOptions.broadcast().behavior(inbox), this::apply);
        publishWithId("a-1", "one");
        publishWithId("a-1", "one");
        awaitEffects("a-1", "a-1");

        Endpoint<String, String> echo = Endpoint.of("echo", String.class, String.class);
        broker.respond(echo, RespondOptions.defaults().behavior(inbox), request -> {
            apply(request);
            return "done";
        });
        assertThat(broker.request(echo, "asked", RequestOptions.defaults().timeout(Duration.ofMinutes(1))))
                .isEqualTo("done");
        assertThat(effects()).as("committed before the reply").endsWith("asked");
        assertThat(pool.number("SELECT COUNT(*) FROM waybill_inbox")).isZero();
    }

    @Test
    void refusesToRecordOutsideATransaction() throws Exception {
        Message<String> message = received();
        try (Connection connection = pool.getConnection()) {
            assertThatThrownBy(() -> inbox.record(connection, message))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining("auto-commit");
        }
    }

    @Test
    void removesOnlyTheRecordsThatAreOlderThanTheRetention() throws Exception {
        database.inTransaction(connection -> {
            for (int i = 0; i < InboxTable.PURGE_ROWS + 5; i++) {
                Sql.update(
                        connection,
                        "INSERT INTO waybill_inbox (group_name, topic, message_id) VALUES ('g', 't', ?)",
                        "" + i);
            }
        });
        pool.update("UPDATE waybill_inbox SET handled_at = handled_at - INTERVAL '29' DAY");
        pool.update("UPDATE waybill_inbox SET handled_at = handled_at - INTERVAL '2' DAY WHERE message_id <> '7'");
        inbox.purge();
        assertThat(pool.texts("SELECT message_id FROM waybill_inbox")).containsExactly("7");

        closing(Inbox.builder(database).retention(Duration.ofSeconds(1)).start());
        await().until(() -> pool.number("SELECT COUNT(*) FROM waybill_inbox") == 0);
    }

    private void assertTriedAgainAfter(MessageHandler<String> mishap) {
        broker.subscribe(ORDERS, group("billing"), message -> {
            apply("attempt " + message.attempt());
            if (message.attempt() == 1) {
                mishap.handle(message);
            }
        });
        broker.publish(ORDERS, "a-1");
        awaitEffects("attempt 2");
    }

    private SubscribeOptions group(String name) {
        return SubscribeOptions.group(name)
                .behavior(inbox)
                .retry(RetryPolicy.attempts(3).backoff(Duration.ofMillis(1), Duration.ofMillis(1)));
    }

    private Message<String> received() throws Exception {
        CompletableFuture<Message<String>> received = new CompletableFuture<>();
        broker.subscribe(ORDERS, "billing", received::complete);
        broker.publish(ORDERS, "a-1");
        return received.get();
    }

    private boolean record(Connection connection, Message<?> message) {
        try {
            return inbox.record(connection, message);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private void publishWithId(String order, String id) {
        broker.publish(ORDERS, order, PublishOptions.defaults().id(id));
    }

    private void apply(Message<String> message) throws SQLException {
        apply(message.payload());
    }

    private void apply(String what) throws SQLException {
        Sql.update(database.connection(), "INSERT INTO effects (what) VALUES (?)", what);
    }

    private List<String> effects() throws SQLException {
        return pool.texts("SELECT what FROM effects ORDER BY id");
    }

    private void awaitEffects(String... expected) {
        await().untilAsserted(() -> assertThat(effects()).containsExactly(expected));
    }
}
