package dev.waybill.opentelemetry;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.Lag;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.memory.InMemoryBroker;
import dev.waybill.spi.Catalog;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import io.opentelemetry.sdk.metrics.data.LongPointData;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class LagTest extends Observed {
    private static final Duration OFTEN = ofMillis(10);
    private static final Duration NEVER = ofDays(1);

    private final AtomicInteger questions = new AtomicInteger();
    private volatile Answer answer = real -> real;

    private interface Answer {
        Object given(Object real) throws Exception;
    }

    @Test
    void followsTheBacklogOfARunningGroup() {
        InMemoryBroker behind = behindByTwo(OFTEN, NEVER);
        awaitLag(2L);
        behind.resume("billing");
        awaitLag(0L);
        behind.stop("billing");
        awaitLag();
    }

    @Test
    void asksOnlyOnceItIsCollectedAndThenAtItsOwnPace() {
        InMemoryBroker behind = behindByTwo(NEVER, NEVER);
        behind.subscribe(ORDERS, SubscribeOptions.broadcast(), message -> {});
        behind.subscribe(ORDERS, BILLING, message -> {}).pause();
        assertThat(questions).hasValue(0);

        await().atMost(ofSeconds(30)).until(() -> lag().size() == 1);
        for (int i = 0; i < 50; i++) {
            lag();
        }
        assertThat(questions).hasValue(1);
    }

    @Test
    void hasNoValueWhileTheBrokerFailsOrCannotCount() {
        behindByTwo(OFTEN, NEVER);
        awaitLag(2L);
        answer = real -> {
            throw new TransportException(TransportException.Fault.REFUSED, "no right to look");
        };
        awaitLag();
        answer = real -> real;
        awaitLag(2L);
        answer = real -> new Lag(Map.of());
        awaitLag();
    }

    @Test
    void aBrokerThatHangsHoldsUpNoCollectionAndItsLastAnswerGoesStale() {
        CountDownLatch never = new CountDownLatch(1);
        behindByTwo(OFTEN, ofMillis(500));
        awaitLag(2L);
        answer = real -> {
            never.await();
            return real;
        };
        awaitLag();
    }

    @Test
    void endsWithTheBroker() {
        InMemoryBroker behind = behindByTwo(NEVER, NEVER);
        awaitLag(2L);
        assertThat(threads()).isNotEmpty();
        behind.close();

        awaitLag();
        await().atMost(ofSeconds(30)).until(() -> threads().isEmpty());
    }

    private static List<String> threads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(List.of("behind-lag", "behind-telemetry")::contains)
                .toList();
    }

    private InMemoryBroker behindByTwo(Duration pause, Duration shelfLife) {
        InMemoryBroker behind = broker(builder -> WaybillTelemetry.install(
                builder.name("behind").decorateTransport(this::watched), sdk, new LagPoller.Pace(pause, shelfLife)));
        Subscription billing = behind.subscribe(ORDERS, BILLING, message -> {});
        billing.pause();
        behind.publishAll(ORDERS, List.of("1", "2"));
        return behind;
    }

    private Transport watched(Transport transport) {
        return filtering(
                Transport.class,
                transport,
                "unwrap",
                found -> ((Optional<?>) found)
                        .map(ability -> ability instanceof Catalog catalog
                                ? filtering(Catalog.class, catalog, "lag", real -> {
                                    questions.incrementAndGet();
                                    return answer.given(real);
                                })
                                : ability));
    }

    private static <I> I filtering(Class<I> type, I real, String method, Answer filter) {
        InvocationHandler handler = (proxy, called, arguments) -> {
            try {
                Object result = called.invoke(real, arguments);
                return called.getName().equals(method) ? filter.given(result) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        };
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private void awaitLag(Long... values) {
        await().atMost(ofSeconds(30)).pollInterval(OFTEN).until(this::lag, List.of(values)::equals);
    }

    private List<Long> lag() {
        return points("waybill.lag").stream()
                .map(point -> ((LongPointData) point).getValue())
                .toList();
    }
}
