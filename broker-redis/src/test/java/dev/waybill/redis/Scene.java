package dev.waybill.redis;

import dev.waybill.BrokerBuilder;
import dev.waybill.MessageBroker;
import dev.waybill.spi.Transport;
import java.time.Duration;
import java.util.Deque;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;

/** One test's fresh name, and the things that it has to close. */
abstract class Scene {
    static final Duration PATIENCE = Duration.ofSeconds(60);

    final String name = "t" + UUID.randomUUID().toString().substring(0, 8);
    private final Deque<AutoCloseable> open = new ConcurrentLinkedDeque<>();

    <C extends AutoCloseable> C closing(C thing) {
        open.push(thing);
        return thing;
    }

    MessageBroker connect(String url) {
        return connect(url, builder -> builder);
    }

    MessageBroker connect(String url, UnaryOperator<BrokerBuilder> settings) {
        return closing(
                settings.apply(MessageBroker.builder().url(url).name(name).requestTimeout(PATIENCE))
                        .build());
    }

    /** The port of a new connection. */
    Transport transport(String url) {
        AtomicReference<Transport> port = new AtomicReference<>();
        connect(
                url,
                builder -> builder.decorateTransport(transport -> {
                    port.set(transport);
                    return transport;
                }));
        return port.get();
    }

    static void eventually(ThrowingRunnable assertions) {
        Awaitility.await()
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(PATIENCE)
                .untilAsserted(assertions);
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable thing : open) {
            thing.close();
        }
    }
}
