package dev.waybill.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.EncodedMessage;
import dev.waybill.Header;
import dev.waybill.events.IntegrationEventRejectedException.Reason;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RejectionTest extends Shop {
    private static final String BODY = "{\"id\":\"o-1\",\"customer\":\"c-7\",\"currency\":\"EUR\"}";

    private static final EventType<Placed> PICKY = PLACED.upcasting(2, PlacedV2.class, v2 -> switch (v2.id()) {
                case "throws" -> throw new IOException("no such order");
                case "null" -> null;
                default -> v2;
            })
            .parsedBy(order -> switch (order.id()) {
                case "throws" -> throw new IllegalArgumentException("bad order");
                case "null" -> null;
                default -> order;
            });

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                         |             | {}              | MALFORMED        | 1 | untyped
            orders       |             | {}              | MALFORMED        | 1 | adoptingUntyped
            order.placed |             | {}              | MALFORMED        | 1 | no version
            order.placed | two         | {}              | MALFORMED        | 1 | "two"
            order.placed | 3.5         | {}              | MALFORMED        | 1 | "3.5"
            order.placed | 3           | {"id":1}        | MALFORMED        | 1 | "id"
            order.placed | 3           |                 | MALFORMED        | 1 | body
            order.paid   | 3           | {}              | TYPE_MISMATCH    | 1 | "order.paid"
            order.paid   |             | {}              | TYPE_MISMATCH    | 1 | ignoringOtherTypes
            order.placed | 1           | {}              | VERSION_MISMATCH | 1 | v2 to v3
            order.placed | 4           | {}              | VERSION_MISMATCH | 3 | it is v4
            order.placed | 4294967299  | {}              | VERSION_MISMATCH | 3 | v4294967299
            order.placed | 2           | {"id":"throws"} | PARSE            | 1 | no such order
            order.placed | 2           | {"id":"null"}   | PARSE            | 1 | returned null
            order.placed | 2           | {"id":"stays"}  | PARSE            | 1 | PlacedV2
            order.placed | 3           | {"id":"throws"} | PARSE            | 1 | bad order
            order.placed | 3           | {"id":"null"}   | PARSE            | 1 | returned null
            """)
    void deadLettersTheMessageAndGoesOn(
            String type, String version, String body, Reason reason, int attempts, String says) {
        events.group(BILLING).on(PICKY, handled::add).start();
        send(type, version, body);
        events.publish(PLACED, ORDER);
        settle();

        assertThat(payloads()).containsExactly(ORDER);
        assertThat(givenUp)
                .singleElement()
                .isInstanceOfSatisfying(IntegrationEventRejectedException.class, rejection -> {
                    assertThat(rejection.reason()).isEqualTo(reason);
                    assertThat(rejection.topic()).isEqualTo("orders");
                    assertThat(rejection.expectedType()).isEqualTo("order.placed");
                    assertThat(rejection.expectedVersion()).isEqualTo(3);
                    assertThat(rejection).hasMessageContaining(says);
                });
        assertThat(broker.deadLetters(PLACED.topic(), "billing").peek(10))
                .singleElement()
                .satisfies(letter -> {
                    assertThat(letter.attempts()).isEqualTo(attempts);
                    assertThat(letter.body()).asString(UTF_8).isEqualTo(body == null ? "" : body);
                });
    }

    @Test
    void refusesAnAggregateVersionThatIsNoNumber() {
        events.group(BILLING).on(PLACED, handled::add).start();
        send("order.placed", "3", BODY, Header.of("ce_aggregateversion", "many"));
        settle();

        assertThat(givenUp.get(0)).hasMessageContainingAll("MALFORMED", "aggregateversion");
    }

    @Test
    void anUpgradedConsumerGetsTheEventThatWasTooNew() {
        EventType<PlacedV2> old =
                EventType.of("order.placed", 2, PlacedV2.class).on("orders").keyed();
        try (EventSubscription before =
                events.group("billing").on(old, handled::add).start()) {
            events.publish(PLACED, ORDER);
            broker.drain();
        }
        events.group("billing").on(PLACED, handled::add).start();
        settle();

        assertThat(payloads()).containsExactly(ORDER);
        assertThat(givenUp).isEmpty();
    }

    @Test
    void ignoringOtherTypesStillKeepsWhatIsUntyped() {
        events.group(BILLING).ignoringOtherTypes().on(PLACED, handled::add).start();
        send("order.paid", "x", "not JSON");
        send("order.paid", null, null);
        broker.publish(PLACED.topic(), ORDER);
        settle();

        assertThat(handled).isEmpty();
        assertThat(givenUp).hasSize(1);
        assertThat(givenUp.get(0)).hasMessageContaining("untyped");
    }

    @Test
    void adoptsWhatHasNoTypeOrNoVersionButNotAnotherType() {
        events.group(BILLING).on(PLACED.adoptingUntyped(3), handled::add).start();
        send(null, null, BODY);
        send("order.placed", null, BODY);
        send("order.paid", null, BODY);
        settle();

        assertThat(payloads()).containsExactly(ORDER, ORDER);
        assertThat(givenUp).hasSize(1);
    }

    @Test
    void readsAnotherProducersStructuredEvent() {
        events.group(BILLING).on(PLACED, handled::add).start();
        String event = "{\"specversion\":\"1.0\",\"id\":\"1\",\"source\":\"/s\",\"type\":\"order.placed\","
                + "\"dataversion\":3,\"data\":" + BODY + "}";
        send(null, null, event, Header.of("content-type", "application/cloudevents+json"));
        broker.drain();

        assertThat(payloads()).containsExactly(ORDER);
    }

    @Test
    void aHandlersFailureAndAnInterruptionAreRetried() {
        AtomicInteger parses = new AtomicInteger();
        EventType<Placed> interruptedOnce = PLACED.parsedBy(order -> {
            if (parses.incrementAndGet() == 1) {
                throw new InterruptedException();
            }
            return order;
        });
        events.group(BILLING)
                .on(interruptedOnce, event -> {
                    if (event.attempt() == 2) {
                        throw new IllegalStateException("busy");
                    }
                    handled.add(event);
                })
                .start();
        events.publish(PLACED, ORDER);
        settle();

        assertThat(handled).extracting(IntegrationEvent::attempt).containsExactly(3);
    }

    private void send(String type, String version, String body, Header... more) {
        List<Header> headers = new ArrayList<>(List.of(more));
        if (type != null) {
            headers.add(Header.of("ce_type", type));
        }
        if (version != null) {
            headers.add(Header.of("ce_dataversion", version));
        }
        broker.forward(new EncodedMessage(
                PLACED.topic(), "foreign", "c-7".getBytes(UTF_8), body == null ? null : body.getBytes(UTF_8), headers));
    }
}
