package dev.waybill.redis;

import static dev.waybill.redis.Reader.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Window;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.TransportException;
import io.lettuce.core.Consumer;
import io.lettuce.core.Limit;
import io.lettuce.core.Range;
import io.lettuce.core.XClaimArgs;
import io.lettuce.core.XReadArgs.StreamOffset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Members of a group that compete for an unkeyed topic. */
class SharedGroupTest extends OneServer {
    private Reader member() {
        return closing(new Reader(transport(server.url()), Reader.topic(name, false, 1), "g"));
    }

    @Test
    void silentMembersEntriesAreAdoptedAndItIsRemovedButALiveOneKeepsItsOwn() {
        Reader live = member();
        add(name, 1, 2);
        live.await(2);
        Reader silent = member();
        add(name, 3, 4);
        silent.await(2);
        Reader survivor = member();

        eventually(() -> {
            live.poll(0);
            survivor.poll();
            assertThat(survivor.numbers()).isEqualTo(range(3, 4));
        });

        assertThat(survivor.got).extracting(Delivery::deliveries).containsOnly(2);
        assertThat(plain.consumers(name, "g")).hasSize(2);
        assertThat(live.receiver.isAttached()).isTrue();
        assertThat(silent.receiver.isAttached()).isFalse();
        assertThatThrownBy(silent::poll).isInstanceOf(TransportException.class).hasMessageContaining("lease");
    }

    @Test
    void whatSeveralHandBackComesAtOnceOldestFirstAndBeforeAnythingNew() {
        List<Reader> leavers = List.of(member(), member());
        for (int number = 1; number <= 6; number++) {
            add(name, number, number);
            leavers.get(number % 2).await((number + 1) / 2);
        }
        leavers.forEach(Reader::close);
        add(name, 7, 8);
        Reader successor = member();
        successor.receiver.demand(4);

        assertThat(successor.poll()).hasSize(4);
        assertThat(successor.await(8)).isEqualTo(range(1, 8));

        successor.settle(0, 8);
        successor.close();
        assertThat(plain.consumers(name, "g")).isEmpty();
        assertThat(redis.keys(key("*"))).containsExactly(key("layout"));
    }

    @Test
    @SuppressWarnings("unchecked")
    void anotherClientsEntriesAreAdoptedOnlyOnceIdle() {
        Reader member = member();
        add(name, 1, 2);
        String first = redis.xreadgroup(Consumer.from("g", "legacy"), StreamOffset.lastConsumed(name))
                .get(0)
                .getId();
        redis.xclaim(
                name,
                Consumer.from("g", "legacy"),
                XClaimArgs.Builder.minIdleTime(0).idle(60_000),
                first);

        assertThat(member.await(1)).containsExactly(1);
        assertThat(redis.xpending(name, Consumer.from("g", "legacy"), Range.unbounded(), Limit.from(9)))
                .hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"false, g", "true, g", "false,"})
    void pollStaysWithinItsBytesWhenMessagesSuddenlyGrow(boolean keyed, String group) {
        Destination topic = Reader.topic(name, keyed, 1);
        Window window = new Window(4_000, 1 << 20);
        Reader reader = closing(new Reader(transport(server.url()), topic, group, window));
        String stream = keyed ? key("0") : name;
        reader.receiver.claims().ifPresent(claims -> reader.claiming(0));
        add(stream, 1, 10);
        reader.await(10);

        range(11, 60).forEach(number -> redis.xadd(stream, "body", number + " ".repeat(100_000)));

        while (reader.got.size() < 60) {
            assertThat(reader.poll().stream().mapToLong(Delivery::size).sum()).isLessThan(window.bytes() / 2);
        }
        assertThat(reader.numbers()).isEqualTo(range(1, 60));
        assertThat(reader.got).allMatch(delivery -> delivery.deliveries() <= 1);
    }
}
