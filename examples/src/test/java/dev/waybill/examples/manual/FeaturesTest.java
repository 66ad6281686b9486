package dev.waybill.examples.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Admin;
import dev.waybill.Batching;
import dev.waybill.Circuit;
import dev.waybill.CircuitBreaker;
import dev.waybill.Compression;
import dev.waybill.DeadLetter;
import dev.waybill.Deduplication;
import dev.waybill.DeduplicationStore;
import dev.waybill.Expiry;
import dev.waybill.GroupDescription;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.Need;
import dev.waybill.Plan;
import dev.waybill.Position;
import dev.waybill.PublishOptions;
import dev.waybill.Pull;
import dev.waybill.PullOptions;
import dev.waybill.RetryPolicy;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.TopicDescription;
import dev.waybill.Topics;
import dev.waybill.memory.InMemoryBroker;
import dev.waybill.memory.InMemoryBrokerExtension;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(InMemoryBrokerExtension.class)
class FeaturesTest {
    record Order(String id, String customer, long cents) {}

    private final Topic<Order> orders = Topic.of("orders", Order.class).keyedBy(Order::customer);
    private final Topic<Order> refunds = Topic.of("refunds", Order.class);
    private final Order order = new Order("o-1", "c-7", 4_999);
    private final Order bad = new Order("bad", "c-7", -1);
    private final List<Object> seen = new CopyOnWriteArrayList<>();

    private void charge(Order charged) {
        seen.add(charged.id());
        if (charged.cents() < 0) {
            throw new IllegalStateException("declined");
        }
    }

    private void log(Object what) {
        seen.add(what);
    }

    @Test
    void delay(InMemoryBroker broker) {
        Instant newYear = broker.now().plus(Duration.ofDays(30));
        // snippet: delay
        broker.publish(orders, order, PublishOptions.defaults().delay(Duration.ofMinutes(5)));
        broker.publish(orders, order, PublishOptions.defaults().deliverAt(newYear));
        // end snippet

        broker.advance(Duration.ofMinutes(5).minusMillis(1));
        assertThat(broker.published(orders)).isEmpty();
        broker.advance(Duration.ofMillis(1));
        assertThat(broker.published(orders)).containsExactly(order);
    }

    @Test
    void durableRetry(InMemoryBroker broker) {
        // snippet: durable-retry
        RetryPolicy quick = RetryPolicy.attempts(3).backoff(Duration.ofMillis(50), Duration.ofSeconds(1));
        RetryPolicy patient = RetryPolicy.attempts(8) // In all, with the quick ones.
                .backoff(Duration.ofMinutes(1), Duration.ofHours(1))
                .durableAfter(quick)
                .allowingReordering();
        broker.subscribe(
                orders, SubscribeOptions.group("billing").retry(patient), message -> charge(message.payload()));
        // end snippet

        broker.publishAll(orders, List.of(bad, order));
        broker.advance(Duration.ofSeconds(1));
        assertThat(seen).containsExactly("bad", "bad", "bad", "o-1");
        broker.advance(Duration.ofMinutes(31));
        assertThat(broker.deadLetters(orders, "billing").peek(9))
                .extracting(DeadLetter::attempts)
                .containsExactly(8);
    }

    @Test
    void expiry(InMemoryBroker broker) {
        // snippet: expiry
        broker.publish(orders, order, PublishOptions.defaults().ttl(Duration.ofSeconds(30)));

        Expiry stale = Expiry.after(Duration.ofHours(1)).onTtlExpired((message, age) -> log(age));
        SubscribeOptions fresh = SubscribeOptions.group("billing").expiry(stale);
        // end snippet

        broker.advance(Duration.ofSeconds(30));
        broker.subscribe(orders, fresh, message -> charge(message.payload()));
        broker.drain();
        assertThat(seen).containsExactly(Duration.ofSeconds(30));
    }

    @Test
    void circuit(InMemoryBroker broker) {
        broker.publish(orders, bad);
        // snippet: circuit
        CircuitBreaker breaker = CircuitBreaker.opensAt(5, 10) // 5 failures among the last 10 attempts.
                .recoveryTime(Duration.ofSeconds(30))
                .halfOpenSuccesses(2);
        SubscribeOptions guarded = SubscribeOptions.group("billing").circuitBreaker(breaker);
        Subscription billing = broker.subscribe(orders, guarded, message -> charge(message.payload()));
        // end snippet

        broker.advance(Duration.ofHours(1));
        assertThat(billing.circuits()).extracting(Circuit::state).containsExactly(Circuit.State.OPEN);
        assertThat(broker.deadLetters(orders, "billing").count()).hasValue(0);
    }

    @Test
    void batches(InMemoryBroker broker) {
        broker.publishAll(orders, List.of(order, bad));
        // snippet: batches
        Batching batching = new Batching(500, Duration.ofMillis(50));
        broker.subscribeBatch(orders, SubscribeOptions.group("billing"), batching, batch -> {
            for (Message<Order> message : batch) {
                charge(message.payload());
                batch.markDone(message); // Needed only to keep it from a second go.
            }
        });
        // end snippet

        broker.advance(Duration.ofHours(1));
        assertThat(seen).containsOnlyOnce("o-1");
        assertThat(broker.deadLetters(orders, "billing").count()).hasValue(1);
    }

    @Test
    void pull(InMemoryBroker broker) {
        broker.publishAll(orders, List.of(order, order));
        // snippet: pull
        SubscribeOptions group = SubscribeOptions.group("report");
        PullOptions untilQuiet = PullOptions.defaults().idleTimeout(Duration.ofSeconds(5));
        try (Pull<Message<Order>> pull = broker.pull(orders, group, untilQuiet)) {
            while (pull.hasNext()) {
                log(pull.next().payload());
            }
        }
        // end snippet

        broker.publish(orders, bad);
        // snippet: pull-explicit
        try (Pull<Message<Order>> pull = broker.pull(orders, group, untilQuiet.settlingExplicitly())) {
            log(pull.stream().limit(100).map(Message::payload).toList());
            pull.settle(); // Everything so far. Or fail(message, cause), for one.
        }
        // end snippet

        assertThat(seen).containsExactly(order, order, List.of(bad));
        assertThat(broker.admin().lag("orders", "report").total()).hasValue(0);
    }

    @Test
    void severalTopics(InMemoryBroker broker) {
        // snippet: several-topics
        broker.subscribe(Topics.of(orders, refunds), "ledger", message -> log(message.topic()));
        broker.subscribe(Topics.matching("orders\\..*", Order.class), "audit", message -> log(message.topic()));
        // end snippet

        broker.publish(refunds, order);
        broker.publish(Topic.of("orders.eu", Order.class), order);
        broker.drain();
        assertThat(seen).containsExactlyInAnyOrder("refunds", "orders.eu");
    }

    @Test
    void deduplication(InMemoryBroker broker) {
        // snippet: deduplication
        Deduplication once = Deduplication.over(DeduplicationStore.inMemory(100_000));
        broker.subscribe(
                orders, SubscribeOptions.group("billing").behavior(once), message -> charge(message.payload()));
        // end snippet

        broker.duplicateNextDelivery(orders);
        broker.publish(orders, order);
        broker.drain();
        assertThat(seen).containsExactly("o-1");
    }

    @Test
    void admin(InMemoryBroker broker) {
        broker.admin().declare(orders, "billing", "retired");
        broker.publish(orders, order);
        Instant yesterday = broker.now().minus(Duration.ofDays(1));
        // snippet: admin
        Admin admin = broker.admin();
        List<String> topics = admin.topics();
        TopicDescription layout = admin.describe("orders");
        List<GroupDescription> groups = admin.groups("orders"); // Each with its state.
        OptionalLong behind = admin.lag("orders", "billing").total(); // Also by partition.

        admin.seek("orders", "billing", StartAt.instant(yesterday)); // Or earliest(), or latest().
        admin.seek("orders", "billing", List.of(new Position(0, 1_200)));
        admin.deleteGroup("orders", "retired");
        // end snippet

        assertThat(topics).containsExactly("orders");
        assertThat(layout.partitions()).hasSize(8);
        assertThat(groups).hasSize(2);
        assertThat(behind).hasValue(1);
        assertThat(admin.groups()).extracting(GroupDescription::name).containsExactly("billing");
    }

    @Test
    void transactions(InMemoryBroker broker) {
        // snippet: transactions
        broker.transaction(
                transaction -> { // Both, or neither.
                    transaction.publish(orders, order);
                    transaction.publish(refunds, order);
                });

        SubscribeOptions group = SubscribeOptions.group("copier");
        broker.subscribeTransactional(orders, group, (message, output) -> output.publish(refunds, message.payload()));
        // end snippet

        broker.drain();
        assertThat(broker.published(refunds)).containsExactly(order, order);
    }

    @Test
    void tombstones(InMemoryBroker broker) {
        // snippet: tombstones
        broker.publish(orders.compression(Compression.ZSTD), order); // Or for one send, in its options.
        broker.publishTombstone(orders, "c-7");
        broker.subscribe(orders, "cache", message -> log(message.isTombstone() ? "deleted" : message.payload()));
        // end snippet

        broker.drain();
        assertThat(seen).containsExactly(order, "deleted");
    }

    @Test
    void planning() {
        // snippet: needs
        List<Need> needs = List.of(
                new Need.Subscribe(orders, SubscribeOptions.group("billing")),
                new Need.Publish(refunds),
                new Need.Delay(refunds, Duration.ofSeconds(3)));
        Plan plan = MessageBroker.builder().url("memory://").name("billing").plan(needs);
        // end snippet

        assertThat(plan.resources())
                .extracting(Plan.Resource::name)
                .containsExactly(
                        "orders",
                        "waybill.dead.orders.billing",
                        "waybill.redeliver.orders.billing",
                        "refunds",
                        "waybill.delay.1s.refunds");
    }
}
