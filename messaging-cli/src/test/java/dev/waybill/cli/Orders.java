package dev.waybill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageBroker;
import dev.waybill.PublishOptions;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;

/** Numbered messages on a few keys, and ways to check what became of them. */
final class Orders {
    static final Topic<String> TOPIC = Topic.text("orders").keyed().partitions(2);
    static final int KEYS = 7;

    private Orders() {}

    static String body(int number) {
        return "{\"n\":%d,\"customer\":\"c-%d\"}".formatted(number, number % KEYS);
    }

    static List<String> bodies(int count) {
        return IntStream.range(0, count).mapToObj(Orders::body).toList();
    }

    static int number(String body) {
        return Integer.parseInt(body.substring(5, body.indexOf(',')));
    }

    static void publish(MessageBroker broker, int from, int to) {
        broker.publishAll(
                TOPIC,
                IntStream.range(from, to).mapToObj(Orders::body).toList(),
                body -> PublishOptions.defaults()
                        .id("o-" + number(body))
                        .key("c-" + number(body) % KEYS)
                        .header("tenant", "acme"));
    }

    /** A group's messages as they are handled. */
    static List<String> collect(MessageBroker broker, String group) {
        List<String> bodies = Collections.synchronizedList(new ArrayList<>());
        broker.subscribe(TOPIC, group, message -> bodies.add(message.payload()));
        return bodies;
    }

    /** Waits for them all, and checks that none came before an earlier one of its key. Repeats are allowed. */
    static void assertAllInOrder(List<String> bodies, int count) {
        await(() -> Set.copyOf(new ArrayList<>(bodies)).size() >= count);
        Set<Integer> seen = new HashSet<>();
        for (String body : new ArrayList<>(bodies)) {
            int number = number(body);
            assertThat(number < KEYS || seen.contains(number - KEYS))
                    .as("%s is in order", body)
                    .isTrue();
            seen.add(number);
        }
        assertThat(seen).hasSize(count);
    }

    /** Has a group give up on that many messages, each for the reason that goes with its number. */
    static void fail(MessageBroker broker, String group, int count, Function<Integer, Exception> reason) {
        Set<String> failed = ConcurrentHashMap.newKeySet();
        SubscribeOptions once = SubscribeOptions.group(group).concurrency(1).retry(RetryPolicy.attempts(1));
        try (Subscription failing = broker.subscribe(TOPIC, once, message -> {
            failed.add(message.id());
            throw reason.apply(number(message.payload()));
        })) {
            await(() -> failed.size() == count);
        }
    }

    static void await(Callable<Boolean> condition) {
        Awaitility.await()
                .dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofMinutes(2))
                .until(condition);
    }
}
