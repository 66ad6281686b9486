package dev.waybill.memory.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.EncodedMessage;
import dev.waybill.Endpoint;
import dev.waybill.Header;
import dev.waybill.Message;
import dev.waybill.PermanentFailureException;
import dev.waybill.PublishOptions;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.memory.InMemoryBroker;
import dev.waybill.spi.Backlog;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Transport;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What docs/stored-format.md says, header for header. Changing an expectation here changes the format. */
@Timeout(60)
class StoredFormatTest {
    private static final Topic<String> ORDERS = Topic.of("orders", String.class).keyedBy(order -> "c-7");
    private static final String V7 = "[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}";

    private final InMemoryBroker broker = InMemoryBroker.create(builder -> builder.name("shop")
            .option("bind.topic.requests", "waybill.requests.quotes")
            .option("bind.topic.replies", "waybill.replies.shop")
            .decorateTransport(transport -> this.transport = transport));
    private Transport transport;

    @AfterEach
    void close() {
        broker.close();
    }

    /** The headers of a topic's first message as the port has them, with ids and times blanked. */
    private List<String> stored(String name) {
        Destination topic = new Destination(name, Destination.Kind.TOPIC, false, 1);
        return transport.unwrap(Backlog.class).orElseThrow().peek(topic, "nobody", 1).get(0).headers().stream()
                .map(header -> header.name() + "="
                        + header.text()
                                .replaceAll(V7, "<v7>")
                                .replace(broker.now().toString(), "<now>")
                                .replaceAll("(?s)\n\tat .*", "<frames>"))
                .toList();
    }

    @Test
    void aPlainMessageHasFiveHeadersAndItsPayloadAsTheBody() {
        broker.publish(ORDERS, "o-1");

        assertThat(stored("orders"))
                .containsExactly(
                        "ce_specversion=1.0",
                        "ce_id=<v7>",
                        "ce_source=shop",
                        "ce_type=orders",
                        "content-type=application/json");
        Message<String> message = broker.messages(ORDERS).get(0);
        assertThat(message.encoded().body()).asString(UTF_8).isEqualTo("\"o-1\"");
        assertThat(message.encoded().key()).asString(UTF_8).isEqualTo("c-7");
        assertThat(message.time()).isEqualTo(broker.now());
    }

    @Test
    void whatCannotBeDerivedIsAdded() {
        broker.publish(
                Topic.text("causes"),
                "cause",
                PublishOptions.defaults().id("first").correlationId("flow"));
        broker.publish(
                ORDERS,
                "o-1",
                PublishOptions.defaults()
                        .id("mine")
                        .causedBy(broker.messages(Topic.text("causes")).get(0))
                        .header("tenant", "acme")
                        .attribute("type", "order.placed")
                        .attribute("subject", "s"));

        assertThat(stored("orders"))
                .containsExactly(
                        "ce_specversion=1.0",
                        "ce_id=mine",
                        "ce_source=shop",
                        "ce_type=order.placed",
                        "content-type=application/json",
                        "ce_time=<now>",
                        "ce_correlationid=flow",
                        "ce_causationid=first",
                        "ce_subject=s",
                        "tenant=acme");
    }

    @Test
    void aDeadLetterAndItsReplayKeepTheIdAndTimeThatABareMessageWasGiven() {
        Subscription billing = broker.subscribe(ORDERS, "billing", message -> {
            throw new PermanentFailureException("no such customer");
        });
        broker.forward(new EncodedMessage(
                ORDERS,
                "given",
                "c-7".getBytes(UTF_8),
                "\"o-1\"".getBytes(UTF_8),
                List.of(Header.of("tenant", "acme"), Header.of("waybill-dead-attempts", "99"))));
        broker.drain();
        billing.close();
        String position =
                broker.messages(ORDERS).get(0).position().orElseThrow().partition() + ":0";

        assertThat(stored("waybill.dead.orders.billing"))
                .containsExactly(
                        "tenant=acme",
                        "waybill-id=given",
                        "waybill-time=<now>",
                        "waybill-dead-reason=dev.waybill.PermanentFailureException: no such customer",
                        "waybill-dead-stack=dev.waybill.PermanentFailureException: no such customer<frames>",
                        "waybill-dead-attempts=1",
                        "waybill-dead-time=<now>",
                        "waybill-dead-topic=orders",
                        "waybill-dead-group=billing",
                        "waybill-dead-position=" + position);
        broker.deadLetters(ORDERS, "billing").discard(letter -> false);
        assertThat(stored("waybill.dead.orders.billing")).hasSize(11).endsWith("waybill-dead-kept=<now>");
        broker.deadLetters(ORDERS, "billing").replay();
        assertThat(stored("waybill.redeliver.orders.billing"))
                .containsExactly(
                        "tenant=acme", "waybill-id=given", "waybill-time=<now>", "waybill-dead-position=" + position);
    }

    @Test
    void aDelayedMessageGoesDownTheRungsOfItsTopicWithItsKeyInAHeader() {
        Instant start = broker.now();
        broker.publish(
                ORDERS,
                "o-1",
                PublishOptions.defaults().delay(Duration.ofSeconds(18)).ttl(Duration.ofSeconds(2)));
        List<String> own = List.of("ce_expirytime=" + start.plusSeconds(20), "waybill-due=" + start.plusSeconds(18));

        assertThat(optional("waybill.delay.16s.orders"))
                .containsExactly(
                        own.get(0),
                        own.get(1),
                        "waybill-delay-end=" + nanos(start.plusSeconds(18)),
                        "waybill-delay-stay=" + nanos(start.plusSeconds(16)),
                        "waybill-delay-key=c-7");
        broker.advance(Duration.ofSeconds(16));
        assertThat(optional("waybill.delay.1s.orders")).contains("waybill-delay-stay=" + nanos(start.plusSeconds(17)));
        broker.advance(Duration.ofSeconds(2));
        assertThat(optional("orders")).containsExactly(own.get(0), "waybill-due=<now>");
    }

    @Test
    void aDurableRetryCarriesItsAttemptAndWaitsApartFromOtherGroups() {
        RetryPolicy policy = RetryPolicy.attempts(2)
                .backoff(Duration.ofSeconds(4), Duration.ofSeconds(4))
                .durable()
                .allowingReordering();
        broker.subscribe(ORDERS, SubscribeOptions.group("billing").retry(policy), message -> {
            throw new IllegalStateException("declined");
        });
        int partition = broker.publish(ORDERS, "o-1").position().orElseThrow().partition();
        broker.drain();

        long due = nanos(broker.now().plusSeconds(4));
        assertThat(optional("waybill.retry.4s.orders.billing"))
                .containsExactly(
                        "waybill-attempt=2",
                        "waybill-dead-position=" + partition + ":0",
                        "waybill-delay-end=" + due,
                        "waybill-delay-stay=" + due,
                        "waybill-delay-key=c-7");
    }

    /** What follows the five headers that every message has. */
    private List<String> optional(String name) {
        return stored(name).stream().skip(5).toList();
    }

    private static long nanos(Instant time) {
        return time.toEpochMilli() * 1_000_000;
    }

    @Test
    void aRequestNamesItsCallerAndAFailedReplyItsKind() {
        Endpoint<String, String> quotes = Endpoint.of("quotes", String.class, String.class);
        broker.respond(quotes, request -> {
            throw new PermanentFailureException("no such product");
        });
        assertThatThrownBy(() -> broker.request(quotes, "p-1")).hasMessage("no such product");

        assertThat(recorded("requests"))
                .containsExactly(
                        "ce_specversion=1.0",
                        "ce_id=<v7>",
                        "ce_source=shop",
                        "ce_type=quotes",
                        "content-type=application/json",
                        "waybill-call=<v7>",
                        "waybill-reply-to=shop",
                        "ce_expirytime=" + broker.now().plusSeconds(5));
        assertThat(recorded("replies"))
                .containsExactly(
                        "ce_specversion=1.0",
                        "ce_id=<v7>",
                        "ce_source=shop",
                        "ce_type=quotes",
                        "content-type=text/plain; charset=utf-8",
                        "ce_correlationid=<v7>",
                        "ce_causationid=<v7>",
                        "waybill-call=<v7>",
                        "waybill-error=permanent");
    }

    private List<String> recorded(String alias) {
        return broker.messages(Topic.bytes(alias)).get(0).encoded().headers().stream()
                .map(header -> header.name() + "=" + header.text().replaceAll(V7, "<v7>"))
                .toList();
    }
}
