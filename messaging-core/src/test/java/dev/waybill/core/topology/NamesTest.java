package dev.waybill.core.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Topic;
import dev.waybill.spi.Destination;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class NamesTest {
    @Test
    void everyRungHasANameOfItsOwnWhateverTheTopicIsBoundTo() {
        Names bound = new Names(Map.of("orders", "eu/orders"), Map.of(), 255);

        assertThat(bound.delays(Topic.bytes("refunds")).rungs())
                .extracting(Destination::name)
                .containsExactly(
                        "waybill.delay.1s.refunds",
                        "waybill.delay.4s.refunds",
                        "waybill.delay.16s.refunds",
                        "waybill.delay.64s.refunds",
                        "waybill.delay.256s.refunds",
                        "waybill.delay.1024s.refunds");
        assertThat(bound.delays(Topic.bytes("orders")).rungs().get(0).name())
                .isEqualTo("waybill.delay.1s.eu-orders-f86ed03b474cf486");
        assertThat(bound.retries("refunds", "a.b").rungs())
                .extracting(Destination::name)
                .doesNotHaveDuplicates()
                .doesNotContainAnyElementsOf(bound.retries("refunds.a", "b").rungs().stream()
                        .map(Destination::name)
                        .toList());
    }

    private final Names names = new Names(Map.of("legacy", "OLD/feed"), Map.of("audit", "old-audit"), 60);

    @Test
    void theNamesOnTheBrokerArePinned() {
        assertThat(Stream.of(
                                names.topic(Topic.bytes("orders.eu")),
                                names.deadLetters("orders.eu", "billing"),
                                names.redeliveries("orders.eu", "audit"),
                                names.deadLetters("orders", "eu.billing"),
                                names.deadLetters("legacy", "billing"),
                                names.requests("quotes"),
                                names.inbox("shop"),
                                names.topic(Topic.bytes("a".repeat(61))))
                        .map(Destination::name))
                .containsExactly(
                        "orders.eu",
                        "waybill.dead.orders.eu.billing",
                        "waybill.redeliver.orders.eu.old-audit",
                        "waybill.dead.orders.eu.billing-77d8282c75fadebc",
                        "waybill.dead.OLD-feed.billing-3f63fc23b1cba854",
                        "waybill.requests.quotes",
                        "waybill.replies.shop",
                        "a".repeat(43) + "-35d5fc17cfbbadd0");
    }

    @Test
    void differentGroupsNeverShareDeadLettersEvenWhereDotsAndUnderscoresCollide() {
        Random random = new Random(7);
        Supplier<String> name = () -> random.ints(random.nextInt(1, 4), 0, 5)
                .mapToObj(List.of("a", ".", "_", "-", "b".repeat(25))::get)
                .collect(Collectors.joining());
        Map<String, List<String>> owners = new HashMap<>();
        for (int round = 0; round < 20_000; round++) {
            String topic = name.get().replace('_', '.'); // Kafka refuses two topics that differ only there.
            String group = name.get();
            String letters = names.deadLetters(topic, group).name();

            assertThat(letters.length()).isLessThanOrEqualTo(60);
            assertThat(owners.computeIfAbsent(letters.replace('_', '.'), same -> List.of(topic, group)))
                    .containsExactly(topic, group);
        }
    }
}
