package dev.waybill.redis;

import dev.waybill.Window;
import dev.waybill.redis.ReplyOutput.Allowance;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * What every reader of streams does: keep house each second, read in portions, and wait when there is nothing. It lives
 * on one link and ends with it, so no reply is ever lost unnoticed.
 */
abstract class StreamReceiver implements Receiver {
    /** How long Redis goes on counting a receiver that has fallen silent. */
    static final Duration LEASE = Duration.ofSeconds(10);

    private static final Duration UPKEEP = Duration.ofSeconds(1);
    private static final Duration FAREWELL = Duration.ofSeconds(1);
    private static final int MOST_ENTRIES = 1_000;
    private static final int MOST_BYTES = 4 << 20;

    final StoredTopic topic;
    final Ownership ownership;
    final Link link;

    /** This receiver's name on Redis. No other ever has it, so it is also the token that fences a stale owner. */
    final String name;

    final Map<Integer, Lane> lanes = new TreeMap<>();

    private final Nodes nodes;
    private final Window window;
    private final Doorbell doorbell;
    private final String action;
    private Deadline nextUpkeep = Deadline.after(Duration.ZERO);
    private int typicalSize = 16 << 10;
    private volatile boolean started;

    /** What a receiver is made from. */
    record Setup(Nodes nodes, StoredTopic topic, ReceiverSpec spec, Ownership ownership, String instance) {}

    StreamReceiver(Setup setup) {
        nodes = setup.nodes();
        topic = setup.topic();
        ownership = setup.ownership();
        window = setup.spec().window();
        name = "waybill:" + setup.instance() + ":" + UUID.randomUUID();
        action = "read " + topic;
        link = nodes.call(action, topic.name(), CompletableFuture::completedFuture);
        // The others seldom have anything, and are not worth a connection each.
        Kind kind = setup.spec().topic().kind();
        boolean prompt = kind == Kind.TOPIC || kind == Kind.REQUESTS;
        doorbell = new Doorbell(prompt ? nodes.dedicated(action, () -> nodes.dialer.primary(link.address)) : null);
    }

    /** Called inside the first poll, and then about once a second. */
    abstract void keepHouse(boolean first);

    /** Takes what it can from these lanes without waiting, and marks those that have run dry. */
    abstract List<Delivery> fetch(List<Lane> open);

    /** Takes this receiver off the books. It may run twice, and on another link and thread. */
    abstract CompletableFuture<?> leave(Link any);

    @Override
    public List<Delivery> poll(Set<Integer> paused, Duration maxWait) {
        if (nextUpkeep.hasPassed()) {
            keepHouse(!started);
            started = true;
            nextUpkeep = Deadline.after(UPKEEP);
        }
        List<Lane> open = lanes.values().stream()
                .filter(lane -> !paused.contains(lane.shard))
                .toList();
        if (open.stream().allMatch(Lane::isIdle)
                && !doorbell.await(open, Math.min(maxWait.toNanos(), nextUpkeep.nanosLeft()))) {
            return List.of();
        }
        List<Delivery> deliveries = fetch(open);
        if (!deliveries.isEmpty()) {
            typicalSize = Math.max(
                    1,
                    (deliveries.get(0).size()
                                    + deliveries.get(deliveries.size() - 1).size())
                            / 2);
        }
        return deliveries;
    }

    /** How many entries to ask each of so many streams for, so that they seldom outgrow the allowance. */
    int portion(int streams) {
        long total = Math.min(bytesPerPoll() / 2 / typicalSize, 2 * MOST_ENTRIES);
        return (int) Math.max(1, Math.min(total / streams, Math.min(MOST_ENTRIES, window.messages() / 4)));
    }

    final Allowance allowance() {
        return new Allowance(bytesPerPoll());
    }

    private long bytesPerPoll() {
        return Math.max(1, Math.min(window.bytes() / 8, MOST_BYTES));
    }

    static <T> List<T> each(List<Lane> lanes, Function<Lane, T> part) {
        return lanes.stream().map(part).toList();
    }

    final <T> T await(CompletableFuture<T> outcome) {
        return nodes.await(action, outcome);
    }

    @Override
    public final void wake() {
        doorbell.wake();
    }

    @Override
    public boolean isAttached() {
        return started && link.isOpen() && doorbell.isWorking();
    }

    /** In an outage the farewell goes on in the background, so that a successor need not wait for the lease to end. */
    @Override
    public final void close() {
        started = false;
        doorbell.close();
        CompletableFuture<?> left =
                nodes.retrying(LEASE, () -> nodes.link(topic.name()).thenCompose(this::leave));
        if (link.isOpen()) {
            Deadline.after(FAREWELL).await(left);
        }
    }
}
