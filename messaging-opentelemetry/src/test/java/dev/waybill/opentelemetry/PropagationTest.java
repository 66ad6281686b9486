package dev.waybill.opentelemetry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.EncodedMessage;
import dev.waybill.Endpoint;
import dev.waybill.Header;
import dev.waybill.Message;
import dev.waybill.MessageHandler;
import dev.waybill.PublishOptions;
import dev.waybill.Pull;
import dev.waybill.RetryPolicy;
import dev.waybill.Topic;
import dev.waybill.memory.InMemoryBroker;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PropagationTest extends Observed {
    private static final Topic<String> INVOICES = Topic.text("invoices");
    private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";
    private static final String PARENT = "00-" + TRACE + "-b7ad6b7169203331-01";
    private static final String ANOTHER = "00-11111111111111111111111111111111-2222222222222222-01";

    private final MessageHandler<String> noting = message -> seen.add(Seen.now());
    private final MessageHandler<String> failing = message -> {
        seen.add(Seen.now());
        throw new IllegalStateException("busy");
    };

    @Test
    void survivesHopsAndLeavesNothingOnTheWorker() {
        broker.subscribe(ORDERS, BILLING.concurrency(1), message -> broker.publish(INVOICES, "i"));
        broker.subscribe(INVOICES, BILLING.concurrency(1), noting);
        Seen origin = checkout("Åsa, Inc; 100%", () -> broker.publish(ORDERS, "o"));
        broker.drain();
        broker.publish(ORDERS, "o");
        broker.drain();

        assertThat(seen.get(0)).isEqualTo(origin);
        assertThat(seen.get(1).trace()).isNotEqualTo(origin.trace());
        assertThat(seen.get(1).tenant()).isNull();
    }

    @Test
    void survivesRetryDurableRetryAndReplay() {
        broker.subscribe(ORDERS, BILLING.retry(RetryPolicy.attempts(3).durableAfter(RetryPolicy.attempts(2))), failing);
        Seen origin = checkout("acme", () -> broker.publish(ORDERS, "o"));
        settle();
        broker.deadLetters(ORDERS, "billing").replay();
        settle();

        assertThat(seen).hasSize(6).containsOnly(origin);
        assertThat(spans("process orders"))
                .extracting(SpanData::getParentSpanId)
                .containsOnly(span("send orders").getSpanId());
    }

    @Test
    void survivesADelay() {
        broker.subscribe(ORDERS, BILLING, noting);
        Seen origin = checkout(
                "acme",
                () -> broker.publish(ORDERS, "o", PublishOptions.defaults().delay(Duration.ofMinutes(2))));
        settle();

        assertThat(seen).containsExactly(origin);
    }

    @Test
    void survivesARequestAndItsReply() {
        Endpoint<String, String> quotes = Endpoint.of("quotes", String.class, String.class);
        broker.respond(quotes, request -> {
            seen.add(Seen.now());
            return "12";
        });
        Seen origin = checkout("acme", () -> broker.request(quotes, "tea"));
        broker.drain();

        assertThat(seen).containsExactly(origin);
        assertThat(span("process quotes").getParentSpanId())
                .isEqualTo(span("request quotes").getSpanId());
        assertThat(span("reply quotes").getTraceId()).isEqualTo(origin.trace());
    }

    @Test
    void survivesTransactions() {
        broker.subscribeTransactional(ORDERS, BILLING, (message, output) -> output.publish(INVOICES, "i"));
        broker.subscribe(INVOICES, BILLING, noting);
        Seen origin = checkout("acme", () -> broker.transaction(transaction -> transaction.publish(ORDERS, "o")));
        broker.drain();

        assertThat(seen).containsExactly(origin);
        assertThat(span("process orders").getStatus().getStatusCode()).isEqualTo(StatusCode.UNSET);
    }

    @Test
    void anEncodedMessageKeepsItsOwnTraceWhoeverForwardsIt() {
        broker.subscribe(ORDERS, BILLING, noting);
        List<EncodedMessage> outbox = new ArrayList<>();
        Seen origin = checkout("acme", () -> outbox.add(broker.encode(ORDERS, "o")));
        checkout("the relay's", () -> broker.forward(outbox.get(0)));
        broker.drain();

        assertThat(seen).containsExactly(origin);
        assertThat(span("process orders").getParentSpanId())
                .isEqualTo(span("create orders").getSpanId());
    }

    @Test
    void aPulledMessageContinuesItsTraceAsACause() {
        broker.subscribe(INVOICES, BILLING, noting);
        Seen origin = checkout("acme", () -> broker.publish(ORDERS, "o"));
        try (Pull<Message<String>> pull = broker.pull(ORDERS, "script")) {
            broker.publish(INVOICES, "i", PublishOptions.defaults().causedBy(pull.next()));
            pull.settle();
        }
        broker.drain();

        assertThat(seen).containsExactly(origin);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "ce_", "CE_"})
    void readsAnotherProducersHeadersOrAttributes(String prefix) {
        List<String> states = new ArrayList<>();
        broker.subscribe(ORDERS, BILLING, message -> {
            seen.add(Seen.now());
            states.add(Span.current().getSpanContext().getTraceState().get("vendor"));
        });
        foreign(
                "o",
                Header.of(prefix + "TraceParent", " " + PARENT + "\r\n"),
                Header.of(prefix + "tracestate", "vendor=x"),
                Header.of("Baggage", "tenant=acme"));
        broker.drain();

        assertThat(seen).containsExactly(new Seen(TRACE, "acme"));
        assertThat(states).containsExactly("x");
    }

    @Test
    void readsAStructuredEventAndPrefersAValidHeader() {
        broker.subscribe(ORDERS, BILLING, noting);
        foreign(
                "{\"specversion\":\"1.0\",\"id\":\"1\",\"source\":\"/s\",\"type\":\"t\",\"traceparent\":\"" + PARENT
                        + "\",\"datacontenttype\":\"text/plain\",\"data\":\"o\"}",
                Header.of("content-type", "application/cloudevents+json"));
        foreign("o", Header.of("traceparent", PARENT), Header.of("ce_traceparent", ANOTHER));
        foreign("o", Header.of("traceparent", "00-broken"), Header.of("ce_traceparent", PARENT));
        broker.drain();

        assertThat(seen).extracting(Seen::trace).containsExactly(TRACE, TRACE, TRACE);
    }

    @Test
    void aMalformedContextFailsNoMessage() {
        broker.subscribe(ORDERS, BILLING, message -> broker.publish(INVOICES, "i"));
        Random random = new Random(7);
        for (int i = 0; i < 300; i++) {
            foreign(
                    "o",
                    damaged(random, "traceparent", PARENT),
                    damaged(random, "tracestate", "a=1,b@c=2"),
                    damaged(random, "baggage", "tenant=a%20b;p=1,x=%C3%85"));
        }
        foreign("o", new Header("traceparent", null), Header.of("baggage", "k=" + "é".repeat(12_000)));
        broker.drain();

        assertThat(broker.published(INVOICES)).hasSize(301);
        assertThat(spans("process orders"))
                .hasSize(301)
                .allMatch(span -> span.getSpanContext().isValid());
    }

    @Test
    void aContextThatThePublisherGivesIsKeptAndLinked() {
        broker.subscribe(ORDERS, BILLING, noting);
        checkout(
                "acme",
                () -> broker.publish(ORDERS, "o", PublishOptions.defaults().header("traceparent", PARENT)));
        broker.drain();

        assertThat(seen).containsExactly(new Seen(TRACE, "acme"));
        assertThat(span("send orders").getKind()).isEqualTo(SpanKind.CLIENT);
        assertThat(span("send orders").getLinks())
                .extracting(link -> link.getSpanContext().getTraceId())
                .containsExactly(TRACE);
    }

    @Test
    void aMessageWithNoRoomForItIsStillSent() {
        PublishOptions full = PublishOptions.defaults();
        for (int i = 0; i < 63; i++) {
            full = full.header("h" + i, "v");
        }
        PublishOptions options = full;
        checkout("acme", () -> broker.publish(ORDERS, "o", options));

        assertThat(broker.messages(ORDERS).get(0).headers())
                .containsKey("traceparent")
                .doesNotContainKey("baggage");
    }

    @Test
    void theConfiguredPropagatorsDecideAndOtherBrokersAreUntouched() {
        OpenTelemetry noBaggage =
                OpenTelemetry.propagating(ContextPropagators.create(W3CTraceContextPropagator.getInstance()));
        InMemoryBroker discreet = broker(builder -> WaybillTelemetry.install(builder, noBaggage));
        InMemoryBroker plain = broker(builder -> {});
        checkout("acme", () -> List.of(discreet, plain).forEach(each -> each.publish(ORDERS, "o")));

        assertThat(discreet.messages(ORDERS).get(0).headers()).containsOnlyKeys("traceparent");
        assertThat(plain.messages(ORDERS).get(0).headers()).isEmpty();
        assertThat(spans("send orders")).isEmpty();
    }

    private void foreign(String body, Header... headers) {
        broker.forward(new EncodedMessage(ORDERS, "foreign", null, body.getBytes(UTF_8), List.of(headers)));
    }

    private static Header damaged(Random random, String name, String value) {
        byte[] bytes = value.substring(0, random.nextBoolean() ? value.length() : random.nextInt(value.length()))
                .getBytes(UTF_8);
        for (int i = random.nextInt(3); i > 0 && bytes.length > 0; i--) {
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
        }
        return new Header(name, bytes);
    }
}
