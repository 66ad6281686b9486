package dev.waybill.events;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Batching;
import dev.waybill.ConfigurationException;
import dev.waybill.DeadLetter;
import dev.waybill.PublishOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatchesTest extends Shop {
    private final List<List<String>> calls = new CopyOnWriteArrayList<>();

    @BeforeEach
    void declare() {
        broker.admin().declare(PLACED.topic().partitions(1), "billing");
    }

    @Test
    void oneHandlerGetsSeveralTypesInPublishOrder() {
        place("1", "a");
        cancel("2", "a");
        events.publish(
                EventType.of("order.placed", 2, PlacedV2.class).on("orders").keyedBy(PlacedV2::customer),
                new PlacedV2("3", "a"));
        EventType<Placed> upcast = PLACED.upcasting(2, PlacedV2.class, v2 -> new Placed(v2.id(), v2.customer(), "EUR"));
        List<Object> payloads = new CopyOnWriteArrayList<>();
        group(3).onBatch(List.of(upcast, CANCELLED), batch -> {
                    note(batch);
                    payloads.addAll(batch.payloads());
                })
                .start();
        settle();

        assertThat(calls).hasSize(1);
        assertThat(payloads)
                .containsExactly(new Placed("1", "a", "EUR"), new Cancelled("2", "a"), new Placed("3", "a", "EUR"));
        assertThat(handled).extracting(IntegrationEvent::publishedVersion).containsExactly(3, 1, 2);
    }

    @Test
    void handlersTakeAsFewTurnsAsTheKeysAllow() {
        place("1", "a");
        cancel("2", "a");
        place("3", "b");
        cancel("4", "b");
        place("5", "a");
        group(5).onBatch(PLACED, batch -> note(batch))
                .onBatch(CANCELLED, batch -> note(batch))
                .start();
        settle();

        assertThat(calls).containsExactly(List.of("1", "3"), List.of("2", "4"), List.of("5"));
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void everyKeyStaysInOrderAcrossHandlersAndRejections(long seed) {
        Random random = new Random(seed);
        Map<String, List<String>> expected = new HashMap<>();
        List<String> rejected = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            String id = "m" + i;
            String key = "k" + random.nextInt(7);
            if (random.nextInt(30) == 0) {
                broker.publish(
                        PLACED.topic(),
                        new Placed(id, key, "EUR"),
                        PublishOptions.defaults().id(id));
                rejected.add(id);
                continue;
            }
            if (random.nextBoolean()) {
                place(id, key);
            } else {
                cancel(id, key);
            }
            expected.computeIfAbsent(key, absent -> new ArrayList<>()).add(id);
        }
        group(1 + random.nextInt(60))
                .onBatch(PLACED, batch -> note(batch))
                .onBatch(CANCELLED, batch -> note(batch))
                .start();
        settle();

        Map<String, List<String>> seen = handled.stream()
                .collect(groupingBy(event -> event.key().orElseThrow(), mapping(IntegrationEvent::id, toList())));
        assertThat(seen).isEqualTo(expected);
        assertThat(handled).extracting(IntegrationEvent::attempt).containsOnly(1);
        assertThat(deadLetters()).extracting(DeadLetter::id).containsExactlyInAnyOrderElementsOf(rejected);
    }

    @Test
    void anEventThatIsTooNewHoldsOnlyItsOwnKey() {
        place("1", "a");
        events.publish(
                EventType.of("order.placed", 4, Placed.class).on("orders").keyedBy(Placed::customer), ORDER);
        place("2", ORDER.customer());
        place("3", "a");
        group(4).onBatch(PLACED, this::note).start();
        broker.drain();
        assertThat(handled).extracting(IntegrationEvent::id).containsExactly("1", "3");

        settle();
        assertThat(handled).extracting(IntegrationEvent::id).containsExactly("1", "3", "2");
        assertThat(deadLetters()).extracting(DeadLetter::attempts).containsExactly(3);
    }

    @Test
    void ignoredTypesAreInNoBatch() {
        cancel("1", "a");
        cancel("2", "a");
        cancel("3", "a");
        place("4", "a");
        group(2).ignoringOtherTypes().onBatch(PLACED, this::note).start();
        settle();

        assertThat(calls).containsExactly(List.of("4"));
        assertThat(broker.admin().lag("orders", "billing").total()).hasValue(0);
    }

    @Test
    void whatIsMarkedDoneIsNotRepeatedAndNeitherIsWhatWentBefore() {
        place("1", "a");
        cancel("2", "a");
        cancel("3", "a");
        AtomicBoolean first = new AtomicBoolean(true);
        group(3).onBatch(PLACED, batch -> note(batch))
                .onBatch(CANCELLED, batch -> {
                    note(batch);
                    if (first.getAndSet(false)) {
                        batch.markDone(batch.events().get(0));
                        throw new IllegalStateException("busy");
                    }
                })
                .start();
        settle();

        assertThat(calls).containsExactly(List.of("1"), List.of("2", "3"), List.of("3"));
    }

    @Test
    void withoutAMarkAFailureRepeatsWhatMayHaveBeenRolledBack() {
        place("1", "a");
        cancel("2", "a");
        AtomicBoolean first = new AtomicBoolean(true);
        group(2).onBatch(PLACED, batch -> note(batch))
                .onBatch(CANCELLED, batch -> {
                    note(batch);
                    if (first.getAndSet(false)) {
                        throw new IllegalStateException("busy");
                    }
                })
                .start();
        settle();

        assertThat(handled).extracting(IntegrationEvent::id).containsExactly("1", "2", "1", "2");
    }

    @Test
    void singleAndBatchHandlersMayShareAGroupButNotATopic() {
        assertThatThrownBy(group(2).on(NOTED, handled::add)
                        .on(PLACED, handled::add)
                        .onBatch(CANCELLED, this::note)::start)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("orders", "order.placed", "order.cancelled");
        assertThatThrownBy(() -> group(2).onBatch(List.<EventType<Placed>>of(), this::note))
                .hasMessageContaining("at least one");
        assertThat(broker.subscriptions()).isEmpty();

        group(2).on(NOTED, handled::add).onBatch(PLACED, this::note).start();
        events.publish(NOTED, "hello");
        events.publish(PLACED, ORDER);
        settle();
        assertThat(payloads()).containsExactlyInAnyOrder("hello", ORDER);
    }

    private EventGroup group(int size) {
        return events.group(BILLING).batching(new Batching(size, Duration.ofSeconds(1)));
    }

    private void note(EventBatch<?> batch) {
        handled.addAll(batch.events());
        calls.add(batch.events().stream().map(IntegrationEvent::id).toList());
    }

    private void place(String id, String key) {
        events.publish(
                PLACED, new Placed(id, key, "EUR"), PublishOptions.defaults().id(id));
    }

    private void cancel(String id, String key) {
        events.publish(
                CANCELLED, new Cancelled(id, key), PublishOptions.defaults().id(id));
    }

    private List<DeadLetter> deadLetters() {
        return broker.deadLetters(PLACED.topic(), "billing").peek(100);
    }
}
