package dev.waybill.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageBroker;
import dev.waybill.Topic;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Connections and threads. This is one test, since it counts the whole JVM's. */
class FootprintTest extends OneServer {
    /** The number of each of Lettuce's pools that has a thread. They count up. */
    private static IntStream pools() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(thread -> thread.startsWith("lettuce-"))
                .mapToInt(thread -> Integer.parseInt(thread.split("-", -1)[2]));
    }

    @Test
    void manySubscriptionsCostAConnectionEachAndLeaveNothingAfterAnOutage() {
        int subscriptions = 200;
        int plainClientsLast = pools().max().orElseThrow();
        MessageBroker broker = connect();
        Set<String> handled = ConcurrentHashMap.newKeySet();
        for (int i = 0; i < subscriptions; i++) {
            broker.subscribe(Topic.text(name + i), "g", message -> handled.add(message.payload()));
        }

        server.restart();
        eventually(() -> assertThat(plain.connectionsOf(name)).hasSizeGreaterThan(subscriptions));
        for (int i = 0; i < subscriptions; i++) {
            broker.publish(Topic.text(name + i), "m" + i);
        }

        eventually(() -> assertThat(handled).hasSize(subscriptions));
        assertThat(plain.connectionsOf(name)).hasSize(subscriptions + 2);
        assertThat(pools()).anyMatch(pool -> pool > plainClientsLast);
        broker.close();
        eventually(() -> assertThat(plain.connectionsOf(name)).isEmpty());
        eventually(() -> assertThat(pools()).allMatch(pool -> pool <= plainClientsLast));
    }
}
