package dev.waybill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Codec;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.Subscription;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AdminTest extends MemoryCase {
    @Test
    void tablesShowWhatIsThere() {
        waybill("declare orders --keyed --partitions 2 --group billing,shipping")
                .ok();
        Orders.publish(broker, 0, 1_200);
        waybill("declare orders --group audit").ok();

        assertThat(waybill("topics").ok()).isEqualTo("""
                TOPIC   KEYED  PARTITIONS  PUBLISHED  GROUPS
                orders  yes             2      1,200  audit, billing, shipping
                """);
        assertThat(waybill("lag -g billing").ok()).isEqualTo("""
                TOPIC   GROUP    STATE      LAG
                orders  billing  stopped  1,200
                """);
        assertThat(waybill("lag orders -g audit --partitions --json").json()).hasSize(2);
        assertThat(waybill("topics orders --json").json()).hasSize(2);
        Orders.collect(broker, "audit");
        assertThat(waybill("groups -g audit --json").ok())
                .isEqualTo("[{\"topic\":\"orders\",\"group\":\"audit\",\"state\":\"running\",\"instances\":1}]\n");
        assertThat(waybill("health").ok()).contains(" up");
    }

    @Test
    void unknownIsNeverZero() {
        Row row = Row.of("lag", OptionalLong.empty()).and("state", Optional.empty());
        assertThat(Table.of(List.of(row))).containsExactly("    LAG  STATE", "unknown  unknown");
        Meter.Sample before = new Meter.Sample(0, OptionalLong.of(100), OptionalLong.empty());
        Meter.Sample after = new Meter.Sample(2_000_000_000, OptionalLong.of(160), OptionalLong.empty());
        assertThat(after.rate(before, Meter.Sample::published, 0)).hasValue(30);
        assertThat(after.rate(before, Meter.Sample::settled, 0)).isEmpty();
        assertThat(after.rate(null, Meter.Sample::published, 0)).isEmpty();
    }

    @Test
    void topSeesAGroupFallBehind() {
        orders(0);
        Meter meter = new Meter(broker, new Scope());
        meter.read();
        Orders.publish(broker, 0, 1_000);
        Map<String, Object> row = meter.read().get(0).cells();

        assertThat(((OptionalLong) row.get("inPerSecond")).orElseThrow()).isPositive();
        assertThat(row)
                .containsEntry("outPerSecond", OptionalLong.of(0))
                .containsEntry("lagPerSecond", row.get("inPerSecond"));
        assertThat(waybill("top --interval 1ms").ok()).isEqualTo("""
                TOPIC   GROUP    STATE    IN/S  OUT/S    LAG  LAG/S  DEAD
                orders  billing  stopped     0      0  1,000      0     0
                """);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "consume ?",
                "consume ? -g billing",
                "topics ?",
                "groups ?",
                "lag ?",
                "top ?",
                "dlq list ?",
                "dlq peek ? -g billing",
                "dlq replay ? -g billing",
                "dlq discard ? -g billing -y",
                "seek ? -g billing --to latest -y",
                "delete ? -y",
                "move ? --to memory://"
            })
    void aTypingMistakeCreatesNothing(String command) {
        orders(0);
        assertThat(waybill(command.replace("?", "ordres")).error(Exit.NOT_FOUND))
                .contains("Did you mean \"orders\"?")
                .hasLineCount(1);
        if (command.contains("billing") && !command.startsWith("consume")) {
            assertThat(waybill(command.replace("?", "orders").replace("billing", "biling"))
                            .error(Exit.NOT_FOUND))
                    .contains("Did you mean \"billing\"?");
        }
        assertThat(broker.admin().topics()).containsExactly("orders");
        assertThat(broker.admin().groups()).hasSize(1);
    }

    @Test
    void onlyAStoppedGroupIsMovedOrDeletedAndOnlyWithAYes() {
        orders(10);
        waybill("seek orders -g billing --to latest").expect(Exit.NOT_CONFIRMED);
        waybill("delete orders").expect(Exit.NOT_CONFIRMED);
        assertThat(lag("billing")).isEqualTo(10);

        assertThat(waybill("seek orders -g billing --to LATEST -y").ok()).contains("Its lag was 10, and is now 0.");
        assertThat(waybill("seek orders -g billing --to 1h -y").ok()).contains("is now 10.");
        assertThat(waybill("seek orders -g billing --position 0:1 --position 1:1 -y")
                        .ok())
                .contains("is now 8.");
        try (Subscription running = broker.subscribe(Orders.TOPIC, "billing", message -> {})) {
            assertThat(waybill("seek orders -g billing --to latest").error(Exit.FAILED))
                    .contains("is running");
            assertThat(waybill("delete orders -y").error(Exit.FAILED)).contains("is running");
        }
        waybill("delete orders -g billing -y").ok();
        assertThat(broker.admin().groups("orders")).isEmpty();
        waybill("delete orders -y").ok();
        assertThat(broker.admin().topics()).isEmpty();
    }

    @Test
    void whatIsDeclaredServesAServiceThatCreatesNothing() {
        String needs = " --name shop --subscribe orders:billing --keyed-topic orders --publish mail --respond quotes";
        assertThat(waybill("plan" + needs).ok())
                .contains("waybill.dead.orders.billing", "mail", "waybill.requests.quotes");
        assertThat(broker.admin().topics()).isEmpty();
        waybill("declare" + needs).ok();

        try (MessageBroker locked =
                MessageBroker.builder().url(url).provision(false).build()) {
            List<String> handled = Orders.collect(locked, "billing");
            Orders.publish(locked, 0, 1);
            Orders.assertAllInOrder(handled, 1);
            locked.respond(RequestCommand.endpoint("quotes", Codec.bytes()), Message::payload);
        }
        assertThat(waybill("declare mail --keyed").error(Exit.USAGE)).contains("unkeyed");
    }
}
