package dev.waybill.cli;

import dev.waybill.MessageBroker;
import dev.waybill.MessagingException;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;

/** The temporary topics of one {@code verify}. */
final class Scratch {
    /** Long enough for a broker to notice that a group has stopped. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final MessageBroker broker;
    private final String prefix = "verify-" + UUID.randomUUID().toString().substring(0, 8) + "-";
    private final List<String> names = new CopyOnWriteArrayList<>();

    Scratch(MessageBroker broker) {
        this.broker = broker;
    }

    Topic<byte[]> declare(boolean keyed, String... groups) {
        String name = prefix + (names.size() + 1);
        names.add(name); // First, since declaring may fail halfway.
        Topic<byte[]> topic = Inventory.bytes(name, keyed).partitions(2);
        broker.admin().declare(topic, groups);
        return topic;
    }

    /** Removes every topic, and returns the names of any that may be left. */
    List<String> remove() {
        broker.subscriptions().forEach(Subscription::close);
        Stopwatch trying = new Stopwatch();
        names.removeIf(this::delete);
        while (!names.isEmpty() && !trying.isPast(PATIENCE)) {
            LockSupport.parkNanos(Duration.ofMillis(500).toNanos());
            names.removeIf(this::delete);
        }
        return List.copyOf(names);
    }

    private boolean delete(String name) {
        try {
            if (new Inventory(broker).find(name).isPresent()) {
                broker.admin().deleteTopic(name);
            }
            return true;
        } catch (MessagingException e) {
            return false;
        }
    }
}
