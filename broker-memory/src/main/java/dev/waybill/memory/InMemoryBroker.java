package dev.waybill.memory;

import dev.waybill.BrokerBuilder;
import dev.waybill.ConfigurationException;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.PublishException;
import dev.waybill.Topic;
import dev.waybill.core.boot.EngineBuilder;
import dev.waybill.core.boot.TestHooks;
import dev.waybill.core.runtime.Failures;
import dev.waybill.memory.transport.MemoryProvider;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/**
 * The real engine over a private memory broker and a virtual clock, for unit tests that need no sleeps. Handlers run on
 * their own threads as they do in production; {@link #drain()} waits for them. Delays, backoffs and timeouts pass only
 * through {@link #advance}, or while the test itself is blocked in a request or a pull.
 */
public final class InMemoryBroker extends DelegatingBroker {
    private final TestHooks engine;
    private final VirtualScheduler scheduler;
    private final TestSurroundings surroundings;
    private final HandlerAssertions assertions;

    private InMemoryBroker(
            MessageBroker engine,
            VirtualScheduler scheduler,
            TestSurroundings surroundings,
            HandlerAssertions assertions) {
        super(engine);
        this.engine = (TestHooks) engine;
        this.scheduler = scheduler;
        this.surroundings = surroundings;
        this.assertions = assertions;
    }

    /** A broker with the default options, except that closing takes 2 s at most. */
    public static InMemoryBroker create() {
        return create(builder -> {});
    }

    /** A broker with the behaviours, observers and options that the application gives its builder. */
    public static InMemoryBroker create(Consumer<BrokerBuilder> configure) {
        Activity activity = new Activity();
        VirtualScheduler scheduler = new VirtualScheduler(activity);
        TestSurroundings surroundings = new TestSurroundings(scheduler, activity);
        HandlerAssertions assertions = new HandlerAssertions();
        BrokerBuilder builder = new EngineBuilder(name -> scheduler)
                .transport(MemoryProvider.open(surroundings))
                .closeTimeout(Duration.ofSeconds(2))
                .observer(assertions);
        configure.accept(builder);
        return new InMemoryBroker(builder.build(), scheduler, surroundings, assertions);
    }

    /**
     * Blocks until nothing is left that can run now, including whatever handlers publish meanwhile. A message that
     * waits for a retry, or for a paused subscription, goes on waiting.
     *
     * @throws AssertionError if one failed in a handler, or a handler is still busy after 30 s
     */
    public void drain() {
        settle(scheduler::drain);
    }

    /**
     * Moves the clock forward, draining before it does and after each backoff or timeout on the way. A handler that
     * stays blocked for a second of real time is not waited for, so that its timeout can come.
     *
     * @throws AssertionError as {@link #drain()} does
     */
    public void advance(Duration duration) {
        if (duration.isNegative() || duration.toDays() > 36_500) {
            throw new ConfigurationException(
                    "The clock moves forward only, by 100 years at most, but was given " + duration + ".");
        }
        settle(() -> scheduler.advance(duration));
    }

    /** The virtual time, which starts at the real one. */
    public Instant now() {
        return scheduler.now();
    }

    /** The payloads stored on a topic so far, in order, whether or not anyone subscribes. */
    public <T> List<T> published(Topic<T> topic) {
        return messages(topic).stream().map(Message::payload).toList();
    }

    /** As {@link #published}, with the ids, keys and headers. */
    public <T> List<Message<T>> messages(Topic<T> topic) {
        return surroundings.stored(engine.nativeName(topic)).stream()
                .map(delivery -> engine.read(topic, delivery))
                .toList();
    }

    /** Makes one more publish to the topic fail with a {@link PublishException}, storing nothing. */
    public void failNextPublish(Topic<?> topic) {
        surroundings.failNext(engine.nativeName(topic));
    }

    /** Has the next message that is published to the topic delivered twice to every subscription. */
    public void duplicateNextDelivery(Topic<?> topic) {
        surroundings.duplicateNext(engine.nativeName(topic));
    }

    /**
     * {@inheritDoc}
     *
     * @throws AssertionError if one failed in a handler and has not been thrown yet
     */
    @Override
    public void close() {
        super.close();
        assertions.rethrow();
    }

    private void settle(Wait wait) {
        try {
            wait.run();
        } catch (InterruptedException e) {
            throw Failures.interrupted("waiting for the broker's handlers", e);
        }
        assertions.rethrow();
    }

    private interface Wait {
        void run() throws InterruptedException;
    }
}
