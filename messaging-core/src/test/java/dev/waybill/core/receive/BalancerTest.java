package dev.waybill.core.receive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.spi.Claims;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Balancers on a simulated clock, over locks that expire as a broker's would. */
class BalancerTest {
    private static final long STEP = Duration.ofMillis(50).toNanos();

    private final Map<Integer, Member> holders = new HashMap<>();
    private final Map<Member, Long> expiries = new HashMap<>();
    private final List<Member> running = new ArrayList<>();
    private int partitions = 8;
    private long now = Long.MAX_VALUE - 100 * STEP; // The clock wraps on the way.
    private int claimsTried;

    private final class Member implements Claims, Balancer.Owner {
        final Set<Integer> owned = new HashSet<>();
        final Set<Integer> claimed = new HashSet<>();
        final Balancer balancer = new Balancer(this, this, now);
        CompletableFuture<Void> handlers = CompletableFuture.completedFuture(null);

        @Override
        public int shards() {
            return partitions;
        }

        @Override
        public Set<Integer> renew(Duration ttl) {
            expiries.put(this, now + ttl.toNanos());
            Set<Integer> lapsed = claimed.stream()
                    .filter(number -> holders.get(number) != this)
                    .collect(Collectors.toSet());
            claimed.removeAll(lapsed);
            return lapsed;
        }

        @Override
        public int members() {
            return expiries.size();
        }

        @Override
        public boolean claim(int number, Duration ttl) {
            claimsTried++;
            return holders.putIfAbsent(number, this) == null && claimed.add(number);
        }

        @Override
        public void unclaim(int number) {
            assertThat(owned).doesNotContain(number);
            assertThat(holders.remove(number)).isSameAs(this);
            claimed.remove(number);
        }

        @Override
        public Set<Integer> owned() {
            return Set.copyOf(owned);
        }

        @Override
        public void assigned(Set<Integer> shards) {
            owned.addAll(shards);
        }

        @Override
        public Future<?> leave(int shard) {
            return handlers;
        }

        @Override
        public void left(Set<Integer> shards) {
            owned.removeAll(shards);
        }

        @Override
        public void lost(Set<Integer> numbers) {
            owned.removeAll(numbers);
            balancer.forget(numbers, now);
        }

        void vanishFromBroker() {
            expiries.remove(this);
            holders.values().removeIf(this::equals);
        }
    }

    private Member join() {
        Member member = new Member();
        running.add(member);
        return member;
    }

    private void run(Duration duration, Random random) {
        for (long step = 0; step < duration.toNanos() / STEP; step++) {
            now += STEP;
            List.copyOf(expiries.keySet()).stream()
                    .filter(member -> expiries.get(member) - now <= 0)
                    .forEach(Member::vanishFromBroker);
            Collections.shuffle(running, random);
            running.forEach(member -> member.balancer.tick(now));
            List<Integer> trusted = expiries.keySet().stream()
                    .filter(member -> member.balancer.isTrusted(now))
                    .flatMap(member -> member.owned.stream())
                    .toList();
            assertThat(Set.copyOf(trusted)).hasSameSizeAs(trusted);
        }
    }

    private void assertEven() {
        assertThat(running.stream().flatMap(member -> member.owned.stream()))
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, partitions).boxed().toList());
        assertThat(running)
                .allSatisfy(member -> assertThat(member.owned.size())
                        .isBetween(partitions / running.size(), partitions / running.size() + 1));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 8, 13})
    void sharesEvenOutInASecondOrSoAfterACleanChangeAndWithinTwelveAfterACrashOrAFreeze(int count) {
        partitions = count;
        Random random = new Random(count);
        join();
        for (int round = 0; round < 150; round++) {
            int event = running.size() == 1 ? 0 : running.size() > 10 ? 2 : random.nextInt(5);
            if (event <= 1) {
                join();
            } else {
                Member member = running.remove(0);
                if (event == 2) {
                    member.vanishFromBroker();
                } else {
                    run(Duration.ofMillis(10_500), random);
                    assertThat(member.balancer.isTrusted(now)).isFalse();
                }
                if (event == 4) {
                    running.add(member);
                }
            }
            run(Duration.ofMillis(1_500), random);
            assertEven();
        }
    }

    @Test
    void aPartitionStaysUntilItsHandlersFinishHoweverLongTheyTake() {
        Random random = new Random(9);
        Member first = join();
        run(Duration.ofSeconds(1), random);
        first.handlers = new CompletableFuture<>();
        Member second = join();

        run(Duration.ofMinutes(5), random);
        assertThat(second.owned).isEmpty();
        first.handlers.complete(null);
        run(Duration.ofMillis(500), random);

        assertEven();
    }

    @Test
    void aSettledGroupHardlyTriesAnyClaims() {
        Random random = new Random(10);
        List.of(join(), join(), join()).forEach(member -> run(Duration.ofSeconds(10), random));
        claimsTried = 0;

        run(Duration.ofMinutes(1), random);

        assertThat(claimsTried).isBetween(1, 8);
    }
}
