package dev.waybill.examples.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.waybill.Codec;
import dev.waybill.DeadLetter;
import dev.waybill.DeadLetters;
import dev.waybill.Endpoint;
import dev.waybill.InvalidMessageException;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingObserver;
import dev.waybill.PermanentFailureException;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.RequestOptions;
import dev.waybill.RetryPolicy;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.TypeToken;
import dev.waybill.memory.InMemoryBroker;
import dev.waybill.memory.InMemoryBrokerExtension;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(InMemoryBrokerExtension.class)
class UsageTest {
    record Order(String id, String customer, long cents) {}

    record Quote(long cents) {}

    private final Topic<Order> orders = Topic.of("orders", Order.class).keyedBy(Order::customer);
    private final Order order = new Order("o-1", "c-7", 4_999);
    private final List<Object> seen = new CopyOnWriteArrayList<>();

    private void charge(Order charged) {
        seen.add("charged " + charged.id());
    }

    private void ship(Order shipped) {
        seen.add("shipped " + shipped.id());
    }

    private void evict(String customer) {
        seen.add("evicted " + customer);
    }

    private void alert(Object what) {
        seen.add(what);
    }

    @Test
    void topics() {
        // snippet: topics
        Topic<Order> orders = Topic.of("orders", Order.class).keyedBy(Order::customer);
        Topic<String> notes = Topic.text("notes").keyed(); // Each publish gives the key.
        Topic<List<Order>> baskets = Topic.of("baskets", new TypeToken<List<Order>>() {});
        Topic<byte[]> feed = Topic.bytes("legacy-feed");
        // end snippet

        assertThat(List.of(orders, notes, baskets, feed))
                .extracting(Topic::isKeyed)
                .containsExactly(true, true, false, false);
    }

    @Test
    void publishing(InMemoryBroker broker) {
        List<Order> manyOrders = List.of(order, order);
        // snippet: publishing
        broker.admin().declare(orders, "billing"); // Keeps messages for a group that is not running yet.

        Receipt receipt = broker.publish(orders, order);
        CompletableFuture<Receipt> later = broker.publishAsync(orders, order);
        broker.publishAll(orders, manyOrders);
        broker.publish(orders, order, PublishOptions.defaults().id(order.id()).header("tenant", "acme"));
        // end snippet

        assertThat(broker.messages(orders))
                .extracting(Message::id)
                .hasSize(5)
                .startsWith(receipt.id(), later.join().id())
                .endsWith("o-1");
    }

    @Test
    void subscribing(InMemoryBroker broker) {
        // snippet: subscribing
        broker.subscribe(orders, "billing", message -> charge(message.payload()));

        SubscribeOptions shipping = SubscribeOptions.group("shipping")
                .startAt(StartAt.latest()) // A new group starts at the earliest by default.
                .concurrency(1024) // 64 by default.
                .retry(RetryPolicy.attempts(3).backoff(Duration.ofMillis(50), Duration.ofSeconds(1)))
                .handlerTimeout(Duration.ofMinutes(1));
        broker.subscribe(orders, shipping, message -> ship(message.payload()));

        // This instance's own copy, from now on.
        broker.subscribe(
                orders,
                SubscribeOptions.broadcast(),
                message -> evict(message.key().orElseThrow()));
        // end snippet
        broker.publish(orders, order);
        broker.drain();

        assertThat(seen).containsExactlyInAnyOrder("charged o-1", "shipped o-1", "evicted c-7");
    }

    @Test
    void deadLetters(InMemoryBroker broker) {
        Subscription failing = broker.subscribe(orders, "billing", message -> {
            throw new PermanentFailureException(message.payload().cents() > 0 ? "card declined" : "empty");
        });
        broker.publish(orders, order);
        broker.publish(
                orders, new Order("o-2", "c-7", 0), PublishOptions.defaults().id("o-2"));
        broker.drain();
        failing.close();
        // snippet: dead-letters
        DeadLetters dead = broker.deadLetters(orders, "billing");
        OptionalLong waiting = dead.count();
        List<DeadLetter> oldest = dead.peek(10); // With body(), headers(), reason(), attempts() and more.
        dead.replay(letter -> letter.reason().contains("card declined"));
        dead.discard(letter -> letter.id().equals("o-2"));
        // end snippet
        broker.subscribe(orders, "billing", message -> charge(message.payload()));
        broker.drain();

        assertThat(waiting).hasValue(2);
        assertThat(oldest).hasSize(2);
        assertThat(dead.count()).hasValue(0);
        assertThat(seen).containsExactly("charged o-1");
    }

    @Test
    void requests(InMemoryBroker broker) {
        // snippet: requests
        Endpoint<Order, Quote> quotes = Endpoint.of("quotes", Order.class, Quote.class);
        broker.respond(quotes, request -> new Quote(request.payload().cents() + 490));

        Quote quote = broker.request(quotes, order); // Waits 5 s at most.
        RequestOptions patient = RequestOptions.defaults().timeout(Duration.ofSeconds(30));
        CompletableFuture<Quote> later = broker.requestAsync(quotes, order, patient);
        // end snippet

        assertThat(List.of(quote, later.join())).containsOnly(new Quote(5_489));
    }

    @Test
    void behaviors() {
        String url = "memory://";
        // snippet: behaviors
        MessageBroker broker = MessageBroker.builder()
                .url(url)
                .egress((message, chain) -> chain.proceed(message.withHeader("tenant", "acme")))
                .ingress((message, chain) -> {
                    if ("acme".equals(message.headers().get("tenant"))) {
                        chain.proceed();
                    }
                })
                .observer(new MessagingObserver() {
                    @Override
                    public void onDeadLetter(Message<?> message, Throwable error) {
                        alert(message.id());
                    }
                })
                .subscribe(orders, "billing", message -> charge(message.payload()))
                .build();
        // end snippet
        try (broker) {
            broker.publish(orders, order);
            broker.publish(
                    Topic.text("orders").keyed(),
                    "junk",
                    PublishOptions.defaults().key("c-7").id("junk-1"));
            await().until(() -> seen.size() == 2);
        }

        assertThat(seen).containsExactly("charged o-1", "junk-1");
    }

    @Test
    void codecs(InMemoryBroker broker) {
        // snippet: codecs
        Codec<UUID> plain = Codec.of(
                "text/plain", id -> id.toString().getBytes(UTF_8), body -> UUID.fromString(new String(body, UTF_8)));
        Topic<UUID> logouts = Topic.of("logouts", UUID.class).codec(plain);

        Topic<Order> checked = orders.validatedBy(order -> {
            if (order.cents() < 0) {
                throw new IllegalArgumentException("cents is negative");
            }
        });
        // end snippet
        broker.publish(logouts, new UUID(1, 2));

        assertThat(broker.published(logouts)).containsExactly(new UUID(1, 2));
        assertThatThrownBy(() -> broker.publish(checked, new Order("o-2", "c-7", -1)))
                .isInstanceOf(InvalidMessageException.class);
    }

    @Test
    void builder() {
        // snippet: builder
        MessageBroker broker = MessageBroker.builder()
                .url("memory://?sendTimeout=10s&bind.topic.orders=prod.orders.v2")
                .name("billing")
                .closeTimeout(Duration.ofSeconds(45))
                .build();
        // end snippet

        try (broker) {
            assertThat(broker.name()).isEqualTo("billing");
        }
    }
}
