package dev.waybill.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Codec;
import dev.waybill.CodecFactory;
import dev.waybill.ConfigurationException;
import dev.waybill.TypeToken;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UpcastingTest extends Shop {
    private static final EventType<PlacedV1> V1 =
            EventType.of("order.placed", 1, PlacedV1.class).on("orders").keyedBy(order -> "c-7");
    private static final EventType<PlacedV2> V2 =
            EventType.of("order.placed", 2, PlacedV2.class).on("orders").keyedBy(PlacedV2::customer);
    private static final EventType<Placed> CHAINED = PLACED.upcasting(
                    1, PlacedV1.class, v1 -> new PlacedV2(v1.id(), "c-7"))
            .upcasting(2, PlacedV2.class, v2 -> new Placed(v2.id(), v2.customer(), "EUR"));

    @Test
    void everyVersionArrivesAsTheCurrentOne() {
        events.group("billing").on(CHAINED, handled::add).start();
        events.publish(V1, new PlacedV1("o-1"));
        events.publish(V2, new PlacedV2("o-1", "c-7"));
        events.publish(CHAINED, ORDER);
        broker.drain();

        assertThat(payloads()).containsExactly(ORDER, ORDER, ORDER);
        assertThat(handled).extracting(IntegrationEvent::publishedVersion).containsExactly(1, 2, 3);
        assertThat(handled).extracting(IntegrationEvent::version).containsOnly(3);
    }

    @Test
    void anySetOfUpcastersInAnyOrderChainsOrIsRefusedForItsGap() {
        Random random = new Random(7);
        for (int round = 0; round < 100; round++) {
            int current = random.nextInt(2, 8);
            int oldest = random.nextInt(1, current);
            List<Integer> steps =
                    new ArrayList<>(IntStream.range(oldest, current).boxed().toList());
            Integer gap =
                    steps.size() > 1 && random.nextBoolean() ? steps.remove(random.nextInt(1, steps.size())) : null;
            Collections.shuffle(steps, random);
            EventType<String> growing = EventType.of("e", current, String.class).on("t" + round);
            for (int from : steps) {
                growing = growing.upcasting(from, String.class, trail -> trail + from);
            }
            EventType<String> type = growing;

            if (gap != null) {
                assertThatThrownBy(() -> events.group("g").on(type, handled::add))
                        .isInstanceOf(ConfigurationException.class)
                        .hasMessageContaining("no upcaster from v" + gap);
                continue;
            }
            int published = random.nextInt(oldest, current + 1);
            handled.clear();
            try (EventSubscription running =
                    events.group("g").on(type, handled::add).start()) {
                events.publish(EventType.of("e", published, String.class).on("t" + round), "");
                broker.drain();
            }
            assertThat(payloads())
                    .containsExactly(IntStream.range(published, current)
                            .mapToObj(Integer::toString)
                            .collect(Collectors.joining()));
        }
    }

    @Test
    void parseStepsRunInOrderAfterUpcastingAndOnlyOnTheConsumer() {
        EventType<String> type = EventType.of("noted", 2, String.class)
                .on("notes")
                .parsedBy(note -> note.toUpperCase(Locale.ROOT))
                .parsedBy(note -> note + " x")
                .upcasting(1, String.class, note -> note + " old");
        events.group("audit").on(type, handled::add).start();
        events.publish(NOTED, "a");
        events.publish(type, "b");
        broker.drain();

        assertThat(broker.published(type.topic())).containsExactlyInAnyOrder("a", "b");
        assertThat(payloads()).containsExactlyInAnyOrder("A OLD x", "B x");
    }

    @Test
    void aTypesCodecFactoryReadsItsOlderVersionsToo() {
        CodecFactory text = new CodecFactory() {
            @Override
            @SuppressWarnings("unchecked")
            public <T> Codec<T> codecFor(TypeToken<T> type) {
                return Codec.of(
                        "text/plain", note -> note.toString().getBytes(UTF_8), body -> (T) new String(body, UTF_8));
            }
        };
        EventType<String> type = EventType.of("noted", 2, String.class)
                .on("notes")
                .upcasting(1, String.class, note -> note + "!")
                .codec(text);
        events.group("audit").on(type, handled::add).start();
        events.publish(NOTED.codec(text), "not JSON");
        broker.drain();

        assertThat(payloads()).containsExactly("not JSON!");
    }

    @Test
    void anAdoptedMessageIsUpcastToo() {
        events.group("billing")
                .on(CANCELLED, handled::add)
                .on(CHAINED.adoptingUntyped(1), handled::add)
                .start();
        broker.publish(V1.topic(), new PlacedV1("o-1"));
        events.publish(CHAINED, ORDER);
        broker.drain();

        assertThat(payloads()).containsExactly(ORDER, ORDER);
        assertThat(handled).extracting(IntegrationEvent::publishedVersion).containsExactly(1, 3);
    }

    @Test
    void refusesImpossibleVersions() {
        assertThatThrownBy(() -> EventType.of("e", 0, String.class).on("t")).hasMessageContaining("count from 1");
        assertThatThrownBy(() -> PLACED.upcasting(3, Placed.class, same -> same))
                .hasMessageContaining("from v3");
        assertThatThrownBy(() -> PLACED.upcasting(0, Placed.class, same -> same))
                .hasMessageContaining("from v0");
        assertThatThrownBy(() -> CHAINED.upcasting(1, Placed.class, same -> same))
                .hasMessageContaining("two upcasters");
        assertThatThrownBy(() -> PLACED.adoptingUntyped(4)).hasMessageContaining("from 1 to 3");
        assertThatThrownBy(() -> events.group("g").on(PLACED.adoptingUntyped(2), handled::add))
                .hasMessageContaining("no upcaster from v2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "order placed", "order.placed\n", "\ufefforder.placed"})
    void refusesNamesThatHideAMistake(String name) {
        assertThatThrownBy(() -> EventType.of(name, 1, String.class).on("t"))
                .isInstanceOf(ConfigurationException.class);
    }
}
