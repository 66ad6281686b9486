package dev.waybill.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Codec;
import dev.waybill.EncodedMessage;
import dev.waybill.InvalidMessageException;
import dev.waybill.Message;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.TypeToken;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class EnvelopeTest extends Shop {
    private static final EventType<Placed> WITH_AGGREGATE = PLACED.aggregate(Placed::id, order -> 4);

    @Test
    void pinsTheStoredForm() {
        Receipt receipt =
                events.publish(WITH_AGGREGATE, ORDER, PublishOptions.defaults().header("tenant", "acme"));

        EncodedMessage stored = broker.messages(PLACED.topic()).get(0).encoded();
        assertThat(stored.key()).asString(UTF_8).isEqualTo("c-7");
        assertThat(stored.body())
                .asString(UTF_8)
                .isEqualTo("{\"id\":\"o-1\",\"customer\":\"c-7\",\"currency\":\"EUR\"}");
        assertThat(stored.headers())
                .extracting(header -> header.name() + "=" + header.text())
                .containsExactlyInAnyOrder(
                        "ce_specversion=1.0",
                        "ce_id=" + receipt.id(),
                        "ce_source=shop",
                        "ce_type=order.placed",
                        "ce_dataversion=3",
                        "ce_aggregateid=o-1",
                        "ce_aggregateversion=4",
                        "content-type=application/json",
                        "tenant=acme");
    }

    @Test
    void aHandlerSeesTheWholeEnvelope() {
        events.group("billing").on(WITH_AGGREGATE, handled::add).start();
        events.publishAsync(
                        WITH_AGGREGATE,
                        ORDER,
                        PublishOptions.defaults().id("e-1").header("tenant", "acme"))
                .join();
        broker.drain();

        IntegrationEvent<?> event = handled.get(0);
        Message<Placed> stored = broker.messages(PLACED.topic()).get(0);
        assertThat(event.payload()).isEqualTo(ORDER);
        assertThat(event.id()).isEqualTo("e-1");
        assertThat(event.type()).isEqualTo("order.placed");
        assertThat(event.version()).isEqualTo(3);
        assertThat(event.time()).isEqualTo(stored.time());
        assertThat(event.correlationId()).isEqualTo("e-1");
        assertThat(event.causationId()).isEmpty();
        assertThat(event.aggregateId()).hasValue("o-1");
        assertThat(event.aggregateVersion()).hasValue(4);
        assertThat(event.key()).hasValue("c-7");
        assertThat(event.headers()).containsOnlyKeys("tenant");
        assertThat(event).hasToString("order.placed v3 event \"e-1\"");
    }

    @Test
    void theAggregateIsOptionalAndOptionsWin() {
        events.group("billing").on(PLACED, handled::add).start();
        events.publish(PLACED, ORDER);
        broker.forward(events.encode(
                WITH_AGGREGATE,
                ORDER,
                PublishOptions.defaults().attribute("aggregateid", "cart-2").attribute("aggregateversion", "9")));
        broker.drain();

        assertThat(handled.get(0).aggregateId()).isEmpty();
        assertThat(handled.get(0).aggregateVersion()).isEmpty();
        assertThat(handled.get(1).aggregateId()).hasValue("cart-2");
        assertThat(handled.get(1).aggregateVersion()).hasValue(9);
    }

    @Test
    void refusesAnEnvelopeThatWouldBeWrong() {
        for (String attribute : List.of("type", "dataversion", "aggregateversion")) {
            assertThatThrownBy(() -> events.publish(
                            PLACED, ORDER, PublishOptions.defaults().attribute(attribute, "x")))
                    .isInstanceOf(InvalidMessageException.class);
        }
        assertThatThrownBy(() -> events.publishAsync(WITH_AGGREGATE, new Placed(null, "c-7", "EUR"))
                        .join())
                .isInstanceOf(InvalidMessageException.class)
                .hasMessageContaining("aggregate id");
        assertThat(broker.published(PLACED.topic())).isEmpty();
    }

    @Test
    void consequencesInheritTheFlow() {
        events.group("billing")
                .on(PLACED, event -> {
                    events.publish(NOTED, "same thread");
                    CompletableFuture.runAsync(() -> events.publish(
                                    NOTED,
                                    "other thread",
                                    PublishOptions.defaults().causedBy(event)))
                            .join();
                })
                .start();
        Receipt cause = events.publish(PLACED, ORDER, PublishOptions.defaults().correlationId("flow-1"));
        broker.drain();

        assertThat(broker.messages(NOTED.topic())).hasSize(2).allSatisfy(note -> {
            assertThat(note.correlationId()).isEqualTo("flow-1");
            assertThat(note.causationId()).hasValue(cause.id());
        });
    }

    @Test
    void typesOnOneTopicHaveTheirOwnCodecsAndPayloadTypes() {
        EventType<String> text = NOTED.codec(Codec.text());
        EventType<List<Placed>> batch =
                EventType.of("batch", 1, new TypeToken<List<Placed>>() {}).on("notes");
        events.group("audit").on(text, handled::add).on(batch, handled::add).start();
        events.publish(text, "not JSON");
        events.publish(batch, List.of(ORDER));
        broker.drain();

        assertThat(payloads()).containsExactlyInAnyOrder("not JSON", List.of(ORDER));
        assertThat(handled)
                .anySatisfy(event ->
                        assertThat(event.encoded().body()).asString(UTF_8).isEqualTo("not JSON"));
    }
}
