package dev.waybill.events;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.waybill.BrokerClosedException;
import dev.waybill.ConfigurationException;
import dev.waybill.PublishException;
import dev.waybill.PublishOptions;
import dev.waybill.TypeToken;
import dev.waybill.memory.InMemoryBroker;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Flow;
import java.util.concurrent.SubmissionPublisher;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class EventBridgeTest extends Shop {
    record Checkout(String order, String customer) {}

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Map<Object, Throwable> failures = new ConcurrentHashMap<>();

    @Test
    void forwardsTheChosenClassesInOrderAndIgnoresTheRest() {
        events.group(BILLING)
                .on(PLACED, handled::add)
                .on(CANCELLED, handled::add)
                .start();
        try (EventBridge bridge = events.bridge()
                .forwarding(CANCELLED)
                .forwarding(
                        Checkout.class,
                        PLACED,
                        checkout -> new Placed(checkout.order(), checkout.customer(), "EUR"),
                        checkout -> PublishOptions.defaults().id(checkout.order()))
                .forwarding(Record.class, NOTED, event -> event.getClass().getSimpleName())
                .start(failures::put)) {
            List.of(new Checkout("o-1", "c-7"), "private", new Cancelled("o-1", "c-7"))
                    .forEach(bridge);
        }
        broker.drain();

        assertThat(payloads()).containsExactly(ORDER, new Cancelled("o-1", "c-7"));
        assertThat(handled.get(0).id()).isEqualTo("o-1");
        assertThat(broker.published(NOTED.topic())).containsExactly("Checkout", "Cancelled");
        assertThat(failures).isEmpty();
    }

    @Test
    void everyKindOfFailureReachesTheListenerWithItsEvent() {
        EventBridge bridge = events.bridge()
                .forwarding(String.class, NOTED, text -> switch (text) {
                    case "throws" -> throw new IllegalArgumentException();
                    case "null" -> null;
                    default -> text;
                })
                .start(failures::put);
        broker.failNextPublish(NOTED.topic());
        List.of("refused", "throws", "null").forEach(bridge);
        await().atMost(PATIENCE).until(() -> failures.size() == 3);
        bridge.accept("fine");
        bridge.close();
        bridge.accept("late");

        assertThat(broker.published(NOTED.topic())).containsExactly("fine");
        assertThat(failures.get("refused")).isInstanceOf(PublishException.class);
        assertThat(failures.get("throws")).isInstanceOf(IllegalArgumentException.class);
        assertThat(failures.get("null")).isInstanceOf(NullPointerException.class);
        assertThat(failures.get("late")).hasMessageContaining("bridge is closed");
    }

    @Test
    void aClosedBrokerIsReported() {
        try (EventBridge bridge = events.bridge().forwarding(PLACED).start(failures::put)) {
            broker.close();
            bridge.accept(ORDER);
        }
        assertThat(failures.get(ORDER)).isInstanceOf(BrokerClosedException.class);
    }

    @Test
    void theListenerMayCloseTheBridgeAndThrow() {
        AtomicReference<EventBridge> bridge = new AtomicReference<>();
        bridge.set(events.bridge().forwarding(PLACED).start((event, failure) -> {
            bridge.get().close();
            failures.put(event, failure);
            throw new IllegalStateException("a broken listener");
        }));
        broker.failNextPublish(PLACED.topic());
        bridge.get().accept(ORDER);
        bridge.get().close();

        assertThat(failures).containsOnlyKeys(ORDER);
    }

    @Test
    void closingTakesWhatABusStillHolds() {
        List<Placed> orders =
                IntStream.range(0, 2_000).mapToObj(EventBridgeTest::order).toList();
        CompletableFuture<Void> done;
        try (EventBridge bridge = events.bridge().forwarding(PLACED).start(failures::put);
                SubmissionPublisher<Object> bus = new SubmissionPublisher<>()) {
            done = bridge.follow(bus);
            for (Placed order : orders) {
                bus.submit(order);
                bus.submit("private");
            }
        }

        assertThat(broker.published(PLACED.topic())).isEqualTo(orders);
        assertThat(done).succeedsWithin(PATIENCE);
    }

    @Test
    void aSlowBrokerHoldsTheBusBackAndClosingWaitsForIt() throws Exception {
        CompletableFuture<Void> confirm = new CompletableFuture<>();
        try (InMemoryBroker slow = slowedBy(confirm)) {
            EventBridge bridge =
                    IntegrationEvents.over(slow).bridge().forwarding(PLACED).start(failures::put);
            EagerBus bus = new EagerBus(5_000);
            CompletableFuture<Void> done = bridge.follow(bus);
            assertThat(bus.given).hasValue(Followers.AHEAD);
            assertThat(done).isNotDone();

            CompletableFuture<Void> closing = CompletableFuture.runAsync(bridge::close);
            confirm.complete(null);
            closing.get(30, SECONDS);
            assertThat(slow.published(PLACED.topic()))
                    .isEqualTo(IntStream.range(0, 5_000)
                            .mapToObj(EventBridgeTest::order)
                            .toList());
            assertThat(done).succeedsWithin(PATIENCE);
        }
    }

    @Test
    void aBusThatIsCutOffIsAFailure() {
        CompletableFuture<Void> confirm = new CompletableFuture<>();
        try (InMemoryBroker slow = slowedBy(confirm)) {
            EventBridge bridge =
                    IntegrationEvents.over(slow).bridge().forwarding(PLACED).start(failures::put);
            EagerBus bus = new EagerBus(5_000);
            CompletableFuture<Void> done = bridge.follow(bus);
            CompletableFuture<Void> closing = CompletableFuture.runAsync(() -> bridge.close(Duration.ZERO));
            await().atMost(PATIENCE).until(() -> bus.cancelled);
            assertThat(closing).isNotDone();

            confirm.complete(null);
            assertThat(closing).succeedsWithin(PATIENCE);
            assertThat(done)
                    .failsWithin(PATIENCE)
                    .withThrowableThat()
                    .withMessageContaining("before its bus had ended");
            assertThat(slow.published(PLACED.topic())).hasSize(Followers.AHEAD);
        }
    }

    @Test
    void aSilentBusIsLetGoAndAFailedOneIsReported() {
        EventBridge bridge = events.bridge().forwarding(PLACED).start(failures::put);
        try (SubmissionPublisher<Object> silent = new SubmissionPublisher<>(Runnable::run, 8);
                SubmissionPublisher<Object> broken = new SubmissionPublisher<>(Runnable::run, 8)) {
            CompletableFuture<Void> letGo = bridge.follow(silent);
            CompletableFuture<Void> failed = bridge.follow(broken);
            broken.closeExceptionally(new IOException("gone"));
            bridge.close();

            assertThat(letGo).isCompleted();
            assertThat(silent.hasSubscribers()).isFalse();
            assertThatThrownBy(failed::join).hasCauseInstanceOf(IOException.class);
            assertThatThrownBy(bridge.follow(silent)::join).hasMessageContaining("bridge is closed");
        }
    }

    @Test
    void refusesWhatCouldNeverForward() {
        EventType<List<String>> generic =
                EventType.of("list", 1, new TypeToken<List<String>>() {}).on("lists");

        assertThatThrownBy(() -> events.bridge().start(failures::put)).isInstanceOf(ConfigurationException.class);
        assertThatThrownBy(() -> events.bridge().forwarding(generic)).hasMessageContaining("generic");
        assertThatThrownBy(() -> events.bridge().forwarding(int.class, NOTED, Object::toString))
                .hasMessageContaining("wrapper");
    }

    private static InMemoryBroker slowedBy(CompletableFuture<Void> confirm) {
        return InMemoryBroker.create(builder -> builder.egress(
                (message, chain) -> chain.proceed(message).thenCombine(confirm, (receipt, go) -> receipt)));
    }

    private static Placed order(int number) {
        return new Placed("o-" + number, "c-7", "EUR");
    }

    /** Gives what is asked for within the call that asks, and fails if calls overlap. */
    private static final class EagerBus implements Flow.Publisher<Object> {
        final AtomicInteger given = new AtomicInteger();
        volatile boolean cancelled;
        private final AtomicInteger calls = new AtomicInteger();
        private final int size;

        EagerBus(int size) {
            this.size = size;
        }

        @Override
        public void subscribe(Flow.Subscriber<? super Object> subscriber) {
            subscriber.onSubscribe(new Flow.Subscription() {
                @Override
                public void request(long n) {
                    if (calls.incrementAndGet() > 1) {
                        throw new IllegalStateException("overlapping calls");
                    }
                    for (long i = 0; i < n && given.get() < size; i++) {
                        subscriber.onNext(order(given.getAndIncrement()));
                    }
                    if (given.get() == size) {
                        subscriber.onComplete();
                    }
                    calls.decrementAndGet();
                }

                @Override
                public void cancel() {
                    cancelled = true;
                }
            });
        }
    }
}
