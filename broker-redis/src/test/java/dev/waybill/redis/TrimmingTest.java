package dev.waybill.redis;

import static dev.waybill.redis.Reader.range;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Endpoint;
import dev.waybill.MessageBroker;
import dev.waybill.PermanentFailureException;
import dev.waybill.StartAt;
import dev.waybill.Topic;
import dev.waybill.Window;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Transport;
import io.lettuce.core.XReadArgs.StreamOffset;
import io.lettuce.core.protocol.CommandType;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Storage shrinks, and never by anything that someone is still owed. A receiver trims when it closes. */
class TrimmingTest extends OneServer {
    private final Transport transport = transport(server.url());
    private final Destination topic = Reader.topic(name, false, 1);

    private Reader reader(String group) {
        return closing(new Reader(transport, topic, group));
    }

    private static void drain(Reader reader, int count) {
        reader.await(count);
        reader.settle(0, count);
        reader.close();
    }

    @Test
    void storageShrinksWhileSubscribersRun() {
        MessageBroker broker = connect();
        Topic<String> keyed = Topic.text(name).keyedBy(text -> text).partitions(2);
        broker.subscribe(keyed, "g", message -> {
            if (message.payload().equals("7")) {
                throw new PermanentFailureException("No.");
            }
        });
        broker.publishAll(keyed, range(1, 500).stream().map(String::valueOf).toList());
        String letters = "waybill.dead." + name + ".g";
        eventually(() -> assertThat(redis.xlen(letters)).isOne());

        assertThat(broker.deadLetters(keyed, "g").discard(letter -> true)).isOne();

        eventually(() -> assertThat(List.of(key("0"), key("1"), letters))
                .extracting(redis::xlen)
                .containsOnly(0L));
    }

    @Test
    void slowestGroupsOldestUnsettledEntryIsTheLimit() {
        Reader quick = reader("quick");
        redis.xgroupCreate(StreamOffset.from(name, "0"), "slow");
        add(name, 1, 10);
        drain(quick, 10);
        assertThat(redis.xlen(name)).isEqualTo(10);

        Reader slow = reader("slow");
        slow.await(10);
        slow.settle(0, 3);
        slow.settle(4, 10);
        slow.close();
        assertThat(redis.xlen(name)).isEqualTo(7);

        drain(reader("slow"), 1);
        assertThat(redis.xlen(name)).isZero();
    }

    @Test
    void groupThatSomePartitionsLackLosesNothingThere() {
        Destination keyed = Reader.topic(name, true, 2);
        Reader whole =
                closing(new Reader(transport, keyed, "whole")).claiming(0).claiming(1);
        redis.xgroupCreate(StreamOffset.from(key("0"), "0"), "half");
        add(key("1"), 1, 5);
        drain(whole, 5);

        transport.declareGroup(keyed, "half", StartAt.latest(), true);

        assertThat(closing(new Reader(transport, keyed, "half")).claiming(1).await(5))
                .isEqualTo(range(1, 5));
    }

    @Test
    void liveBroadcastHoldsTrimmingBackAndThenLeavesNothing() {
        Reader broadcast = reader(null);
        Reader member = reader("g");
        add(name, 1, 10);
        drain(member, 10);

        assertThat(broadcast.await(10)).isEqualTo(range(1, 10));
        broadcast.close();
        assertThat(redis.exists(key("readers"))).isZero();
        reader("g").close();
        assertThat(redis.xlen(name)).isZero();
        assertThat(broadcast.losses).isEmpty();
    }

    @Test
    void frozenBroadcastLeavesNothingAndHearsWhatItMissedWhenItWakes() {
        Reader broadcast = reader(null);
        Reader member = reader("g");
        add(name, 1, 2);
        broadcast.await(2);
        add(name, 3, 10);
        member.await(10);
        member.settle(0, 10);

        eventually(() -> {
            member.poll();
            assertThat(redis.xlen(name)).isZero();
            assertThat(redis.exists(key("readers"))).isZero();
        });
        add(name, 11, 11);

        assertThat(broadcast.await(3)).containsExactly(1, 2, 11);
        assertThat(broadcast.losses).singleElement().asString().startsWith("8 messages were removed");
    }

    @Test
    void groupHearsOnceOfWhatAnotherClientTrimmed() {
        Reader first = reader("g");
        add(name, 1, 3);
        first.await(3);
        first.close();
        add(name, 4, 10);
        redis.xtrim(name, 2);

        Reader second = reader("g");
        assertThat(second.await(2)).isEqualTo(range(9, 10));
        second.close();
        Reader third = reader("g");
        third.await(2);

        assertThat(second.losses)
                .satisfiesExactly(
                        unread -> assertThat(unread).contains("5 messages", "had read"),
                        pending -> assertThat(pending).contains("3 messages", "had settled"));
        assertThat(third.losses).isEmpty();
    }

    @Test
    void entryThatIsDeletedBetweenTakingAndFetchingIsReportedAndSettled() {
        Reader reader = closing(new Reader(transport, topic, "g", new Window(100, 8_000)));
        add(name, 1, 1);
        reader.await(1);
        redis.xadd(name, "body", "2" + " ".repeat(2_000));
        String doomed = redis.xadd(name, "body", "3");
        assertThat(reader.await(2)).containsExactly(1, 2);

        redis.xdel(name, doomed);
        add(name, 4, 4);

        assertThat(reader.await(3)).containsExactly(1, 2, 4);
        reader.settle(0, 3);
        assertThat(reader.losses).singleElement().asString().contains("had settled");
        assertThat(redis.xpending(name, "g").getCount()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"own, true, 3", "all, true, 0", "own, false, 0", "NONE, false, 3"})
    void optionSaysWhoseStreamsAreTrimmed(String trim, boolean adopted, long left) {
        if (!adopted) {
            transport.declare(topic, true);
        }
        add(name, 1, 3);

        drain(closing(new Reader(transport(server.url() + "?trim=" + trim), topic, "g")), 3);

        assertThat(redis.xlen(name)).isEqualTo(left);
    }

    @Test
    void requestsThatNobodyAnswersDoNotPileUp() {
        MessageBroker broker = connect();
        Endpoint<String, String> endpoint = Endpoint.of(name, String.class, String.class);
        broker.admin().declare(endpoint);
        String stream = "waybill.requests." + name;
        range(1, 300).forEach(millis -> plain.run(CommandType.XADD, stream, millis + "-0", "body", "old"));

        var unused = broker.requestAsync(endpoint, "anyone?");

        eventually(() -> assertThat(redis.xlen(stream)).isLessThan(150));
    }
}
