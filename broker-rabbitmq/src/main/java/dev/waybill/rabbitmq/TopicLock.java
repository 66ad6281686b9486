package dev.waybill.rabbitmq;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Lets one thread of one process at a time create or delete a topic. The lock is an exclusive queue. Thread-safe. */
final class TopicLock {
    private static final Duration RETRY = Duration.ofMillis(200);

    private final Link link;

    /** The server's lock keeps out other connections only. */
    private final Set<String> held = ConcurrentHashMap.newKeySet();

    TopicLock(Link link) {
        this.link = link;
    }

    /** Makes a call, which may be repeated, on the channel that has the lock. */
    <T> T holding(String topic, String action, Deadline deadline, Link.Call<T> call) {
        while (true) {
            try {
                return attempt(topic, action, call);
            } catch (TransportException e) {
                // The lock is taken, or is just being deleted.
                if ((e.fault() != Fault.UNAVAILABLE && e.fault() != Fault.MISSING) || !Link.pause(deadline, RETRY)) {
                    throw e;
                }
            }
        }
    }

    private <T> T attempt(String topic, String action, Link.Call<T> call) {
        Channel locked = link.open();
        if (!held.add(topic)) {
            link.discard(locked);
            throw new TransportException(Fault.UNAVAILABLE, "Could not " + action + ": another thread is still at it.");
        }
        try {
            return Link.call(locked, action, channel -> {
                // The consumer ties the lock to this channel, on which every write is made.
                String lock = Names.lock(topic);
                channel.queueDeclare(lock, false, true, true, ScratchQueues.CLASSIC);
                channel.basicConsume(lock, new DefaultConsumer(channel));
                return call.with(channel);
            });
        } finally {
            link.close(List.of(locked));
            held.remove(topic);
        }
    }
}
