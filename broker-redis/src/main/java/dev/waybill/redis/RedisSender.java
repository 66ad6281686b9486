package dev.waybill.redis;

import dev.waybill.redis.Batch.Attempt;
import dev.waybill.redis.Batch.Item;
import dev.waybill.spi.Confirms;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Sender;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sends to one topic. A message that finds the sender idle goes at once, and those that arrive while Redis is answering
 * go together afterwards, so there is no timer.
 *
 * <p>Messages wait out an outage in the queue. One is sent again only if a node has turned it away and stored nothing
 * behind it. Any other failure breaks the sender.
 */
final class RedisSender implements Sender {
    private static final int BATCH = 256;

    private final Nodes nodes;
    private final String key;
    private final Function<Parcel, Addition> encoder;

    /** How long to wait for Redis: a little less than the send timeout, so that the outcome is known. */
    private final Duration patience;

    /** Also the lock for the fields below. It reports under its own lock, and a report may start another send. */
    private final Confirms confirms;

    private final Deque<Item> queue = new ArrayDeque<>();

    /** The answers from the first failure on, which wait to be judged until all have come. */
    private final List<Attempt> troubled = new ArrayList<>();

    private @Nullable Link link;
    private int batchesOut;
    private boolean connecting;
    private @Nullable Deadline givingUp;
    private volatile boolean broken;

    RedisSender(Nodes nodes, String key, Function<Parcel, Addition> encoder, Duration sendTimeout) {
        this.nodes = nodes;
        this.key = key;
        this.encoder = encoder;
        this.patience = sendTimeout.multipliedBy(4).dividedBy(5);
        this.confirms = new Confirms(sendTimeout);
    }

    @Override
    public void send(Parcel parcel) {
        Addition addition = encoder.apply(parcel);
        Runnable next;
        synchronized (confirms) {
            Confirms.Ticket ticket = confirms.add(parcel);
            if (ticket == null) {
                return;
            }
            queue.add(new Item(addition, ticket));
            if (batchesOut > 0 || connecting) {
                return;
            }
            next = resume();
        }
        next.run();
    }

    /**
     * What to do, outside the lock, now that nothing is on the wire. It is one batch at most: Netty queues the writes
     * of other threads, so the link's own thread could overtake a second one.
     */
    private Runnable resume() {
        Link current = link;
        if (queue.isEmpty() || isBroken()) {
            return () -> {};
        }
        if (current != null && current.isOpen()) {
            return take(current)::send;
        }
        connecting = true;
        Duration left = stall();
        return () -> connect(left);
    }

    private Batch take(Link current) {
        List<Item> items = new ArrayList<>(Math.min(BATCH, queue.size()));
        while (items.size() < BATCH && !queue.isEmpty()) {
            items.add(queue.remove());
        }
        batchesOut++;
        return new Batch(current, items, this::answered);
    }

    /** Notes that nothing is getting through, and returns how much longer to bear that. */
    private Duration stall() {
        if (givingUp == null) {
            givingUp = Deadline.after(patience);
        }
        return givingUp.left();
    }

    private void connect(Duration limit) {
        var unused = nodes.retrying(limit, () -> nodes.sendingLink(key)).whenComplete((opened, failure) -> {
            Runnable next;
            synchronized (confirms) {
                connecting = false;
                link = opened;
                if (failure != null) {
                    breakOff(Faults.during("send it", failure));
                }
                next = resume();
            }
            next.run();
        });
    }

    private void answered(List<Attempt> attempts) {
        List<Runnable> next = new ArrayList<>();
        synchronized (confirms) {
            for (Attempt attempt : attempts) {
                if (troubled.isEmpty() && attempt.isStored()) {
                    givingUp = null;
                    attempt.report();
                } else {
                    troubled.add(attempt);
                }
            }
            batchesOut--;
            if (troubled.isEmpty()) {
                if (batchesOut == 0 && !connecting) {
                    next.add(resume());
                }
                // This is the link's thread, so full batches can follow without waiting.
                for (Link current = link;
                        current != null && current.isOpen() && queue.size() >= BATCH && !isBroken(); ) {
                    next.add(take(current)::send);
                }
            } else if (batchesOut == 0) {
                judgeTrouble();
            }
        }
        next.forEach(Runnable::run);
    }

    private void judgeTrouble() {
        List<Attempt> attempts = List.copyOf(troubled);
        troubled.clear();
        Duration left = stall();
        if (left.isZero() || isBroken() || !canSendAgain(attempts)) {
            broken = true;
            attempts.forEach(Attempt::report);
            breakOff(new TransportException(
                    Fault.UNAVAILABLE,
                    "It was queued behind a message that failed. "
                            + attempts.get(0).failure().getMessage()));
            return;
        }
        for (int i = attempts.size() - 1; i >= 0; i--) {
            if (attempts.get(i).isStored()) {
                attempts.get(i).report();
            } else {
                queue.addFirst(attempts.get(i).item);
            }
        }
        if (link != null) {
            link.doubt();
            link.refused(attempts.get(0).getError());
        }
        link = null;
        connecting = true;
        Nodes.SHORTLY.execute(() -> connect(left));
    }

    /** Whether every failure will pass, and no partition has stored a message behind one that it turned away. */
    private static boolean canSendAgain(List<Attempt> attempts) {
        Set<Integer> bounced = new HashSet<>();
        for (Attempt attempt : attempts) {
            int partition = attempt.item.addition().partition();
            if (attempt.isBounced()) {
                bounced.add(partition);
            } else if (!attempt.isStored() || bounced.contains(partition)) {
                return false;
            }
        }
        return true;
    }

    /** What was never sent is known not to be stored. */
    private void breakOff(TransportException why) {
        broken = true;
        while (!queue.isEmpty()) {
            queue.remove().ticket().failed(why);
        }
        confirms.breakOff(String.valueOf(why.getMessage()), why.getCause());
    }

    @Override
    public boolean isBroken() {
        return broken || confirms.isBroken();
    }

    @Override
    public void close() {
        synchronized (confirms) {
            breakOff(new TransportException(Fault.UNAVAILABLE, "The sender was closed first."));
        }
    }
}
