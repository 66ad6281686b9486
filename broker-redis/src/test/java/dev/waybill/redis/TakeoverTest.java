package dev.waybill.redis;

import static dev.waybill.redis.Reader.range;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Window;
import dev.waybill.spi.Delivery;
import io.lettuce.core.Consumer;
import io.lettuce.core.XReadArgs;
import io.lettuce.core.XReadArgs.StreamOffset;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** A partition's order through changes of owner. */
class TakeoverTest extends OneServer {
    private final String stream = key("0");

    private Reader member() {
        return closing(new Reader(transport(server.url()), Reader.topic(name, true, 1), "g"));
    }

    /** Lets the owner's lease run out, unknown to it, and has another member claim the partition. */
    private Reader supplant(Reader owner, Reader successor) {
        assertThat(owner.claims().renew(Duration.ZERO)).isEmpty();
        return successor.claiming(0);
    }

    @Test
    void liveOwnersClaimHoldsUntilItIsGivenUp() {
        Reader owner = member().claiming(0);
        Reader rival = member();
        rival.claims().renew(PATIENCE);

        assertThat(rival.claims().claim(0, PATIENCE)).isFalse();
        assertThat(rival.claims().members()).isEqualTo(2);

        owner.close();
        assertThat(rival.claims().members()).isEqualTo(1);
        assertThat(rival.claims().claim(0, PATIENCE)).isTrue();
    }

    @Test
    void successorGetsEveryPageOfPendingEntriesBeforeAnyNewOne() {
        Reader owner = member().claiming(0);
        add(stream, 1, 1_200);
        owner.await(1_200);
        owner.settle(0, 20);
        owner.settle(40, 60);
        add(stream, 1_201, 1_300);

        Reader successor = supplant(owner, member());

        assertThat(successor.await(1_260))
                .startsWith(range(21, 40).toArray(Integer[]::new))
                .endsWith(range(61, 1_300).toArray(Integer[]::new))
                .hasSize(1_260);
        assertThat(successor.got.subList(0, 1_160))
                .extracting(Delivery::deliveries)
                .containsOnly(2);
        assertThat(successor.got.subList(1_160, 1_260))
                .extracting(Delivery::deliveries)
                .containsOnly(1);
        assertThat(plain.consumers(stream, "g"))
                .as("consumers, now that the old one holds nothing")
                .hasSize(1);
    }

    @Test
    void staleOwnersReadGivesItNothingAndItsSuccessorMissesNothing() {
        Reader stale = member().claiming(0);
        add(stream, 1, 3);
        stale.await(3);
        Reader successor = supplant(stale, member());
        successor.await(3);

        add(stream, 4, 6);
        eventually(() -> {
            stale.poll();
            assertThat(stale.lost).containsExactly(0);
        });
        assertThat(redis.xpending(stream, "g").getConsumerMessageCount())
                .as("holders, the thief among them")
                .hasSize(2);
        add(stream, 7, 9);

        assertThat(stale.numbers()).isEqualTo(range(1, 3));
        assertThat(successor.await(9)).isEqualTo(range(1, 9));
    }

    @Test
    @SuppressWarnings("unchecked")
    void stolenEntryComesEvenIfNothingFollowsIt() {
        Reader owner = member().claiming(0);
        add(stream, 1, 1);
        owner.await(1);

        add(stream, 2, 2);
        redis.xreadgroup(Consumer.from("g", "thief"), XReadArgs.Builder.count(1), StreamOffset.lastConsumed(stream));

        assertThat(owner.await(2)).isEqualTo(range(1, 2));
    }

    @Test
    void staleOwnersAcknowledgementsHaveNoEffect() {
        Reader stale = member().claiming(0);
        add(stream, 1, 3);
        stale.await(3);
        Reader successor = supplant(stale, member());

        stale.settle(0, 2);

        assertThat(stale.claims().renew(PATIENCE)).containsExactly(0);
        assertThat(successor.await(3)).isEqualTo(range(1, 3));
    }

    @Test
    void readAheadWaitsOutAPauseAndOutlivesNoClaim() {
        Reader owner = member().claiming(0);
        add(stream, 1, 4_000);
        owner.await(1);
        owner.await(owner.got.size() + 1);

        assertThat(owner.poll(0)).isEmpty();
        assertThat(redis.xpending(stream, "g").getCount()).as("entries taken").isGreaterThan(owner.got.size());
        owner.await(owner.got.size() + 1);
        assertThat(owner.numbers()).isEqualTo(range(1, owner.got.size()));
        owner.claims().unclaim(0);
        owner.got.clear();

        assertThat(owner.claiming(0).await(4_000)).isEqualTo(range(1, 4_000));
    }

    @Test
    @SuppressWarnings("unchecked")
    void theftFromABacklogThatIsBeingReadAheadCostsNoOrder() {
        Reader owner = closing(
                        new Reader(transport(server.url()), Reader.topic(name, true, 1), "g", new Window(40, 1 << 20)))
                .claiming(0);
        add(stream, 1, 500);

        for (int mark = 50; mark < 400; mark += 70) {
            owner.await(mark);
            redis.xreadgroup(
                    Consumer.from("g", "thief"), XReadArgs.Builder.count(3), StreamOffset.lastConsumed(stream));
        }

        assertThat(owner.await(500)).isEqualTo(range(1, 500));
    }

    @Test
    void waitingOwnerTakesNothingAfterItHasLetGo() {
        Reader former = member().claiming(0);
        eventually(() -> {
            former.poll();
            assertThat(plain.connectionsOf(name)).anyMatch(line -> line.contains("flags=b"));
        });
        former.claims().unclaim(0);

        add(stream, 1, 1);

        assertThat(redis.xpending(stream, "g").getCount()).isZero();
    }

    @Test
    void everyOwnerGetsAnUnbrokenRunHoweverStaleOnesInterfere() {
        Random random = new Random(3);
        Reader owner = member().claiming(0);
        Reader spare = member();
        int added = 0;
        int settled = 0;
        for (int takeover = 0; takeover < 100; takeover++) {
            Reader stale = owner;
            owner = supplant(stale, spare);
            spare = stale;
            owner.got.clear();
            for (int step = 0; step < 8; step++) {
                add(stream, added + 1, added + 2);
                added += 2;
                Reader next = random.nextInt(4) == 0 ? stale : owner;
                next.receiver.wake();
                next.poll();
            }

            assertThat(owner.await(added - settled)).isEqualTo(range(settled + 1, added));
            int done = random.nextInt(owner.got.size());
            owner.settle(0, done);
            settled += done;
        }
    }
}
