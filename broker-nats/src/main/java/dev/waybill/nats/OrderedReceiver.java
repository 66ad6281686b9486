package dev.waybill.nats;

import dev.waybill.Window;
import dev.waybill.spi.Claims;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import io.nats.client.api.ConsumerInfo;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Reads the partitions that it has claimed. Claims end with the link that they were made on, since acknowledgements may
 * have been lost with it: the takeover that follows finds out which.
 */
final class OrderedReceiver extends PollingReceiver implements Claims {
    private static final Duration LEASE_TIMEOUT = Leases.LENGTH.dividedBy(2);

    private final StoredTopic topic;
    private final List<String> consumers;
    private final Membership membership;
    private final Window window;
    private final Map<Integer, Partition> partitions = new HashMap<>();
    private final Runnable stopTrimming;
    private Optional<String> removed;
    private Api api;
    private boolean joined;
    private int members = 1;

    OrderedReceiver(
            Links links,
            StoredTopic topic,
            List<ConsumerInfo> consumers,
            Membership membership,
            Window window,
            Ownership ownership,
            Trimmer trimmer) {
        super(links, ownership);
        this.topic = topic;
        this.consumers = consumers.stream().map(ConsumerInfo::getName).toList();
        this.membership = membership;
        this.window = window;
        this.api = links.api(links.current()).within(LEASE_TIMEOUT);
        this.removed =
                topic.mayOvertake() && topic.partitions() > 1 ? removed(api, topic, consumers) : Optional.empty();
        this.stopTrimming = trimmer.watch(topic);
    }

    /** One partition's sequence numbers have gaps anyway, but a message that none has reached was surely unread. */
    private static Optional<String> removed(Api api, StoredTopic topic, List<ConsumerInfo> consumers) {
        long first = Faults.await(api.stream(topic.stream())).getStreamState().getFirstSequence();
        long reached = consumers.stream()
                .mapToLong(consumer -> consumer.getDelivered().getStreamSequence())
                .max()
                .orElseThrow();
        return first > reached + 1 ? Optional.of(topic.removed(reached + 1, first - 1)) : Optional.empty();
    }

    @Override
    void step(Set<Integer> paused, List<Delivery> out) {
        removed.ifPresent(ownership::trimmed);
        removed = Optional.empty();
        if (joined && !api.link().isUp()) {
            Set<Integer> claims = membership.claims();
            ownership.lost(claims);
            leave();
        }
        if (!joined && !join()) {
            return;
        }
        Set<Integer> doubted = new HashSet<>();
        partitions.forEach((number, partition) -> {
            if (!partition.step(paused.contains(number), partitions.size(), out)) {
                doubted.add(number);
            }
        });
        if (!doubted.isEmpty()) {
            ownership.lost(doubted);
            doubted.forEach(this::unclaim);
        }
    }

    @Override
    public void ack(List<Delivery> done) {
        for (Delivery delivery : done) {
            Partition partition = partitions.get(delivery.shard());
            if (partition != null) {
                partition.ack((NatsDelivery) delivery);
            }
        }
        partitions.values().forEach(Partition::sendAcks);
    }

    @Override
    public void flush() {
        Deadline deadline = Deadline.after(api.timeout());
        partitions.values().forEach(partition -> partition.flush(deadline));
    }

    @Override
    public void close() {
        stopTrimming.run();
        leave();
    }

    @Override
    public Optional<Claims> claims() {
        return Optional.of(this);
    }

    @Override
    public int shards() {
        return consumers.size();
    }

    @Override
    public Set<Integer> renew(Duration ttl) {
        checkLength(ttl);
        if (!joined) {
            join();
            return Set.of();
        }
        Set<Integer> lapsed = whileUp(() -> membership.renew(api), Set.of());
        lapsed.forEach(this::forget);
        return lapsed;
    }

    @Override
    public int members() {
        members = whileUp(() -> membership.members(api), members);
        return members;
    }

    @Override
    public boolean claim(int number, Duration ttl) {
        checkLength(ttl);
        boolean taken = whileUp(() -> membership.claim(api, number), false);
        if (taken && number < shards()) {
            partitions.put(number, new Partition(api, topic, consumers.get(number), number, window, this));
        }
        return taken;
    }

    @Override
    public void unclaim(int number) {
        forget(number);
        membership.unclaim(api, number);
    }

    boolean owns(int number) {
        return partitions.containsKey(number);
    }

    private boolean join() {
        Link link = links.current();
        if (link.isUp()) {
            api = links.api(link).within(LEASE_TIMEOUT);
            joined = true;
            membership.listen(link);
            whileUp(() -> membership.renew(api), Set.of());
            attach(link);
        }
        return joined;
    }

    private void leave() {
        attach(null);
        joined = false;
        Set.copyOf(partitions.keySet()).forEach(this::forget);
        membership.leave(api.within(CLOSING));
    }

    private void forget(int number) {
        Partition partition = partitions.remove(number);
        if (partition != null) {
            partition.close();
        }
    }

    /** An outage is no failure here: the receiver is not attached, and its next poll reports the claims as lost. */
    private <V> V whileUp(Supplier<V> call, V otherwise) {
        try {
            return joined && api.link().isUp() ? call.get() : otherwise;
        } catch (TransportException e) {
            if (api.link().isUp()) {
                throw e;
            }
            return otherwise;
        }
    }

    private static void checkLength(Duration ttl) {
        if (ttl.compareTo(Leases.LENGTH) > 0) {
            throw new IllegalArgumentException("A lease on NATS lasts " + Text.of(Leases.LENGTH) + " at most.");
        }
    }
}
