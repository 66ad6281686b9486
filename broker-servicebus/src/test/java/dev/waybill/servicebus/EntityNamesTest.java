package dev.waybill.servicebus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class EntityNamesTest {
    private final EntityNames names = new EntityNames("Legacy/Orders"::equals);

    @Test
    void namesAreAsDocumented() {
        assertThat(names.entity(topic("orders.eu_1"))).isEqualTo("orders.eu_1");
        assertThat(names.entity(topic("Orders"))).isEqualTo("orders--b7e8acdd522e6190");
        assertThat(names.entity(topic("Legacy/Orders"))).isEqualTo("Legacy/Orders");
        assertThat(names.entity(topic("_a"))).matches("x_a--[0-9a-f]{16}");
        assertThat(subscription("g".repeat(50))).isEqualTo("g".repeat(50));
        assertThat(subscription("g".repeat(51))).matches("g{32}--[0-9a-f]{16}");
    }

    @Test
    void anyNamesComeOutLegalAndApart() {
        Random random = new Random(4);
        Map<String, String> originals = new HashMap<>();
        for (int i = 0; i < 20_000; i++) {
            String name = "a".repeat(random.nextBoolean() ? 0 : 46)
                    + random.ints(1 + random.nextInt(6), 0, 6)
                            .mapToObj(at -> "aA0._-".substring(at, at + 1))
                            .collect(Collectors.joining());
            for (String given : List.of(name, subscription(name))) {
                String fitted = subscription(given);

                assertThat(fitted).matches("[a-z0-9]([a-z0-9._-]{0,48}[a-z0-9])?");
                assertThat(originals.computeIfAbsent(fitted, same -> given)).isEqualTo(given);
            }
        }
    }

    private String subscription(String group) {
        return names.group(topic("t"), group).subscription();
    }

    private static Destination topic(String name) {
        return new Destination(name, Kind.TOPIC, false, 1);
    }
}
