package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessagingObserver;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Follows which partitions an instance owns. */
final class Owned implements MessagingObserver {
    final Set<Integer> partitions = ConcurrentHashMap.newKeySet();

    /** How many times it has given some up of its own accord. */
    final AtomicInteger revocations = new AtomicInteger();

    /** How many times some were taken from it. */
    final AtomicInteger losses = new AtomicInteger();

    @Override
    public void onRebalance(Rebalance rebalance) {
        if (rebalance.change() == Rebalance.Change.ASSIGNED) {
            partitions.addAll(rebalance.partitions());
        } else {
            partitions.removeAll(rebalance.partitions());
            (rebalance.change() == Rebalance.Change.LOST ? losses : revocations).incrementAndGet();
        }
    }

    /** Waits until the instances own each of the partitions once, in these shares. */
    static void awaitShares(List<Owned> instances, Integer... shares) {
        int total = Stream.of(shares).mapToInt(Integer::intValue).sum();
        Fixture.eventually(() -> {
            assertThat(instances).extracting(owned -> owned.partitions.size()).containsExactlyInAnyOrder(shares);
            assertThat(instances.stream()
                            .flatMap(owned -> owned.partitions.stream())
                            .distinct())
                    .hasSize(total);
        });
    }
}
