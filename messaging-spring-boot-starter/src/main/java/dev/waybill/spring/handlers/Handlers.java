package dev.waybill.spring.handlers;

import dev.waybill.MessageBroker;
import dev.waybill.Subscription;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;

/**
 * Runs the annotated methods. They start after the web server and stop before it, and the brokers stay open until their
 * beans are destroyed, so a draining handler or web request has every bean and can still publish.
 */
public final class Handlers implements SmartInitializingSingleton, SmartLifecycle {
    /** Leaves room for an application's lifecycle beans on both sides. */
    private static final int PHASE = SmartLifecycle.DEFAULT_PHASE - 100;

    private final ConfigurableApplicationContext context;
    private final Brokers brokers;
    private final PayloadCheck check;
    private final boolean enabled;
    private final List<Subscription> started = new ArrayList<>();
    private List<Starter> starters = List.of();
    private Collection<MessageBroker> open = List.of();
    private volatile CompletableFuture<Boolean> stopped = CompletableFuture.completedFuture(true);

    /** The handlers of a context. If not enabled, they are checked and never started. */
    public Handlers(ConfigurableApplicationContext context, Brokers brokers, PayloadCheck check, boolean enabled) {
        this.context = context;
        this.brokers = brokers;
        this.check = check;
        this.enabled = enabled;
    }

    @Override
    public synchronized void afterSingletonsInstantiated() {
        open = context.getBeansOfType(MessageBroker.class).values(); // A parent context drains its own.
        List<Starter> found = new Scanner(context.getBeanFactory(), brokers, check).scan();
        starters = enabled ? found : List.of();
    }

    @Override
    public synchronized void start() {
        if (isRunning()) {
            return;
        }
        try {
            starters.forEach(starter -> started.addAll(starter.start()));
        } catch (RuntimeException | Error e) {
            stop();
            throw e;
        }
        stopped = new CompletableFuture<>();
        if (!everySubscription().isEmpty()) {
            keepJvmAlive();
        }
    }

    /** Blocks, whatever the lifecycle's own timeout, so that no bean closes under a running handler. */
    @Override
    public synchronized void stop() {
        try {
            // What the application subscribed itself could not be started again after a mere pause.
            drain(context.isClosed() ? everySubscription() : started);
        } finally {
            started.clear();
            stopped.complete(true);
        }
    }

    @Override
    public boolean isRunning() {
        return !stopped.isDone();
    }

    @Override
    public int getPhase() {
        return PHASE;
    }

    /** Whether the application has open subscriptions that are not annotated methods. */
    public synchronized boolean hasOtherSubscriptions() {
        return !started.containsAll(everySubscription());
    }

    private List<Subscription> everySubscription() {
        return Stream.concat(started.stream(), open.stream().flatMap(broker -> broker.subscriptions().stream()))
                .distinct()
                .toList();
    }

    /** Waybill's own threads are daemons. */
    private void keepJvmAlive() {
        Thread thread = new Thread(stopped::join, "waybill-keep-alive");
        thread.setDaemon(false);
        thread.start();
    }

    /** Responders go last, since handlers may be asking them. */
    private static void drain(List<Subscription> subscriptions) {
        closeTogether(subscriptions.stream().filter(subscription -> !subscription.isResponder()));
        closeTogether(subscriptions.stream().filter(Subscription::isResponder));
    }

    /** One after another, each would have a close timeout of its own. */
    private static void closeTogether(Stream<Subscription> subscriptions) {
        Executor ownThread = task -> new Thread(task, "waybill-drain").start();
        CompletableFuture.allOf(subscriptions
                        .map(subscription -> CompletableFuture.runAsync(subscription::close, ownThread))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }
}
