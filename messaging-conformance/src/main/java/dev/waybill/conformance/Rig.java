package dev.waybill.conformance;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.BrokerBuilder;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingNotSupportedException;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.spi.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Assumptions;

/** One case's connections, names and waits. Each connection stands for an instance of one service. */
final class Rig {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(10);

    private final BrokerConformance adapter;
    private final String service = "kit" + UUID.randomUUID().toString().substring(0, 8);
    private final AtomicInteger names = new AtomicInteger();
    private final Map<MessageBroker, Instance> instances = new ConcurrentHashMap<>();
    private final List<Gate> gates = new CopyOnWriteArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Queue<String> breaches = new ConcurrentLinkedQueue<>();

    private record Instance(String label, Tap tap, Heard heard) {}

    Rig(BrokerConformance adapter) {
        this.adapter = adapter;
    }

    MessageBroker connect() {
        return connect(builder -> builder);
    }

    /** Connects with default settings, except that requests wait as long as the kit does. */
    MessageBroker connect(UnaryOperator<BrokerBuilder> settings) {
        Tap tap = new Tap(breaches::add);
        Heard heard = new Heard();
        BrokerBuilder builder = adapter.builder().name(service).requestTimeout(patience());
        MessageBroker broker = settings.apply(builder.observer(heard).decorateTransport(tap::around))
                .build();
        instances.put(broker, new Instance("instance " + (instances.size() + 1), tap, heard));
        return broker;
    }

    Tap tap(MessageBroker broker) {
        return instance(broker).tap();
    }

    Heard heard(MessageBroker broker) {
        return instance(broker).heard();
    }

    String label(MessageBroker broker) {
        return instance(broker).label();
    }

    private Instance instance(MessageBroker broker) {
        return requireNonNull(instances.get(broker));
    }

    /** A name that nothing has used. */
    String name(String what) {
        return service + "-" + what + names.incrementAndGet();
    }

    Topic<String> textTopic() {
        return Topic.text(name("topic"));
    }

    Topic<Item> keyedTopic() {
        return Topic.of(name("topic"), Item.class).keyedBy(Item::key).partitions(4);
    }

    /** Numbered messages on a fresh keyed topic. */
    Feed feed() {
        return new Feed(this, keyedTopic());
    }

    /** A fresh group on the feed's topic, which the broker does not know yet. */
    Group group(Feed feed) {
        return new Group(this, feed, name("group"));
    }

    /** Subscribes a fresh group that keeps what it gets. */
    <T> Inbox<T> inbox(MessageBroker broker, Topic<T> topic) {
        return inbox(broker, topic, SubscribeOptions.group(name("group")));
    }

    <T> Inbox<T> inbox(MessageBroker broker, Topic<T> topic, SubscribeOptions options) {
        Inbox<T> inbox = new Inbox<>(this);
        broker.subscribe(topic, options, inbox);
        return inbox;
    }

    Gate gate() {
        Gate gate = new Gate(this);
        gates.add(gate);
        return gate;
    }

    Duration patience() {
        return adapter.patience();
    }

    /** The real server, or else one whose death is the cutting of every link that is open now. */
    Server server() {
        return adapter.server()
                .orElseGet(() -> new CutLinks(
                        instances.values().stream().map(Instance::tap).toList()));
    }

    /** Waits until the assertions pass, and otherwise fails with the last one's message. */
    void eventually(ThrowingRunnable assertions) {
        try {
            Awaitility.await()
                    .pollInSameThread()
                    .dontCatchUncaughtExceptions()
                    .pollDelay(Duration.ZERO)
                    .pollInterval(POLL_INTERVAL)
                    .atMost(patience())
                    .untilAsserted(assertions);
        } catch (ConditionTimeoutException e) {
            Throwable last = Objects.requireNonNullElse(e.getCause(), e);
            throw new AssertionError("Still after " + Text.of(patience()) + ": " + last.getMessage(), last);
        }
    }

    void await(String what, BooleanSupplier condition) {
        eventually(() -> assertThat(condition.getAsBoolean())
                .withFailMessage("waiting until %s", what)
                .isTrue());
    }

    void awaitTime(Instant time) {
        await("the clock has moved on", () -> Instant.now().isAfter(time));
    }

    /** An instant that is clearly after everything so far and before everything to come. */
    Instant instantApart() {
        Duration margin = Duration.ofMillis(50);
        Instant instant = Instant.now().plus(margin);
        awaitTime(instant.plus(margin));
        return instant;
    }

    /** The future's value. It throws what the future failed with. */
    <T> T result(Future<T> future) throws Exception {
        try {
            return future.get(patience().toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof Exception cause ? cause : e;
        }
    }

    /** Starts something that blocks. */
    Future<?> start(Runnable work) {
        return threads.submit(work);
    }

    /** Runs what needs an optional feature, and aborts the case if the broker says that it lacks it. */
    static <T> T ifSupported(Supplier<T> use) {
        try {
            return use.get();
        } catch (MessagingNotSupportedException e) {
            return Assumptions.abort(e.toString());
        }
    }

    /** Closes every connection, and fails if the transport broke a rule of the port during the case. */
    void dismantle() throws Exception {
        gates.forEach(Gate::open);
        instances.values().forEach(instance -> instance.tap().relent());
        try {
            for (Future<?> closing : instances.keySet().stream()
                    .map(broker -> start(broker::close))
                    .toList()) {
                closing.get();
            }
        } finally {
            threads.shutdownNow();
        }
        assertThat(breaches.stream().distinct())
                .as("breaches of the port's rules")
                .isEmpty();
    }
}
