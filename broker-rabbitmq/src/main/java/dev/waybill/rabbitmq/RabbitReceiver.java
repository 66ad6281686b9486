package dev.waybill.rabbitmq;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Channel;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What all receivers do: pass on what their readers have been sent, acknowledge, and notice what has gone wrong. */
abstract class RabbitReceiver implements Receiver {
    private static final Duration SHORTEST_NAP = Duration.ofMillis(1);

    final Link link;
    final ReceiverSpec spec;
    final Intake intake;

    private final Groups groups;
    private final Ownership ownership;
    private final Map<Integer, QueueReader> readers = new HashMap<>();
    private final Deque<Integer> turns = new ArrayDeque<>();
    private long consumerTimeoutNanos;
    private Deadline nextCheck = Deadline.after(Duration.ZERO);
    private Duration nap = SHORTEST_NAP;
    private volatile boolean attached;
    private volatile boolean woken;

    RabbitReceiver(Link link, Groups groups, ReceiverSpec spec, Ownership ownership) {
        this.link = link;
        this.groups = groups;
        this.spec = spec;
        this.ownership = ownership;
        this.intake = new Intake(spec.window().bytes() / 2);
    }

    /** Starts reading a shard's queue, taking over the channel. */
    final void read(int shard, Channel channel, String queue, int prefetch) {
        QueueReader reader = new QueueReader(channel, queue, shard, intake);
        readers.put(shard, reader);
        turns.add(shard);
        consumerTimeoutNanos = groups.consumerTimeout(spec.topic(), spec.group(), channel.getConnection())
                .toNanos();
        reader.consume(prefetch);
    }

    /** Hands back all that is unacknowledged of a shard, if it is being read. */
    final void stopReading(int shard) {
        QueueReader reader = readers.remove(shard);
        if (reader != null) {
            turns.remove(shard);
            link.close(List.of(reader.release()));
        }
    }

    final QueueReader reader(int shard) {
        return requireNonNull(readers.get(shard));
    }

    /** Opens what the receiver starts with. If it throws, the receiver is closed. */
    abstract void open();

    /** How many messages of one shard a poll may return. */
    int mostInAPoll() {
        return Math.max(1, spec.window().messages() / 4);
    }

    @Override
    public List<Delivery> poll(Set<Integer> paused, Duration maxWait) {
        intake.throwIfFailed();
        if (!attached && claims().isEmpty()) {
            ownership.assigned(Set.of(0));
        }
        attached = true;
        if (nextCheck.hasPassed() && check()) {
            return List.of(); // The engine's view of what is paused is out of date.
        }
        long now = System.nanoTime();
        boolean shortOfCredit = false;
        for (QueueReader reader : readers.values()) {
            reader.acknowledge(now);
            shortOfCredit |= reader.isShortOfCredit();
        }
        // The engine acknowledges only between polls, so a long one would leave the server waiting.
        Deadline deadline = Deadline.after(shortOfCredit && nap.compareTo(maxWait) < 0 ? nap : maxWait);
        while (true) {
            List<Delivery> batch = take(paused);
            if (!batch.isEmpty() || woken || deadline.hasPassed()) {
                woken = false;
                nap = !batch.isEmpty() ? SHORTEST_NAP : nap.compareTo(maxWait) < 0 ? nap.multipliedBy(2) : nap;
                return batch;
            }
            intake.await(deadline);
            intake.throwIfFailed();
        }
    }

    private List<Delivery> take(Set<Integer> paused) {
        List<Delivery> batch = new ArrayList<>();
        long bytesLeft = Math.max(1, spec.window().bytes() / 4);
        for (int shards = turns.size(); shards > 0 && bytesLeft > 0; shards--) {
            Integer shard = turns.remove();
            turns.add(shard);
            QueueReader reader = reader(shard);
            for (int left = paused.contains(shard) ? 0 : mostInAPoll(); left > 0 && bytesLeft > 0; left--) {
                RabbitDelivery next = reader.take();
                if (next == null) {
                    break;
                }
                batch.add(next);
                bytesLeft -= next.size();
            }
        }
        return batch;
    }

    /** Looks for what the server does not announce, and returns whether a shard was taken back and given again. */
    private boolean check() {
        nextCheck = Deadline.after(Topics.WATCH);
        String exchange = Route.of(spec.topic()).exchange();
        if (!exchange.isEmpty() && !link.hasExchange(exchange)) {
            throw Topics.missing("exchange", exchange);
        }
        long now = System.nanoTime();
        Set<Integer> overdue = turns.stream()
                .filter(shard -> reader(shard).ageNanos(now) > consumerTimeoutNanos / 10 * 7)
                .collect(Collectors.toSet());
        if (!overdue.isEmpty()) {
            recycle(overdue);
        }
        return !overdue.isEmpty();
    }

    /** Restarts the server's consumer timeout between handlers. Left to run out, it would cut in on them. */
    private void recycle(Set<Integer> shards) {
        ownership.revoking(shards, Duration.ofNanos(consumerTimeoutNanos / 4));
        for (int shard : shards) {
            QueueReader old = reader(shard);
            stopReading(shard);
            read(shard, link.reopen(old.channel()), old.queue(), old.prefetch());
        }
        ownership.assigned(shards);
    }

    @Override
    public void wake() {
        woken = true;
        intake.ring();
    }

    /** The next poll or flush sends them, and one of those always follows. */
    @Override
    public void ack(List<Delivery> done) {
        nap = SHORTEST_NAP;
        long now = System.nanoTime();
        for (Delivery delivery : done) {
            reader(delivery.shard()).finish((RabbitDelivery) delivery, now);
        }
    }

    @Override
    public void flush() {
        readers.values().forEach(QueueReader::flush);
    }

    @Override
    public boolean isAttached() {
        return attached && !intake.hasFailed();
    }

    @Override
    public void close() {
        attached = false;
        link.close(readers.values().stream().map(QueueReader::release).toList());
        readers.clear();
        turns.clear();
    }
}
