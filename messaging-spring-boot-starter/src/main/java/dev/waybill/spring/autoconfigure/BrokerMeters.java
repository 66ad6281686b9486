package dev.waybill.spring.autoconfigure;

import dev.waybill.Circuit;
import dev.waybill.EgressBehavior;
import dev.waybill.IngressBehavior;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingObserver;
import dev.waybill.Outgoing;
import dev.waybill.Receipt;
import dev.waybill.Subscription;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** One broker's timers and counters. */
final class BrokerMeters implements IngressBehavior, EgressBehavior, MessagingObserver {
    private static final String NO_GROUP = "none";

    private final MeterRegistry registry;
    private final Tags broker;
    private final Map<Series, Timer> handled = new ConcurrentHashMap<>();
    private final Map<Series, Timer> sent = new ConcurrentHashMap<>();

    /** Spares each message the registry's look-up, which sorts tags. */
    private record Series(String topic, String detail, boolean success) {}

    BrokerMeters(MeterRegistry registry, String broker) {
        this.registry = registry;
        this.broker = Tags.of("broker", broker);
    }

    @Override
    public void handle(Message<?> message, IngressBehavior.Chain chain) throws Exception {
        long start = System.nanoTime();
        chain.onOutcome(success -> {
            Series series = new Series(message.topic(), message.group().orElse(NO_GROUP), success);
            record(handled, "waybill.handled", "group", series, start);
        });
        chain.proceed();
    }

    @Override
    public CompletableFuture<Receipt> send(Outgoing message, EgressBehavior.Chain chain) {
        if (message.encodedOnly()) {
            return chain.proceed(message);
        }
        long start = System.nanoTime();
        CompletableFuture<Receipt> outcome;
        try {
            outcome = chain.proceed(message);
        } catch (RuntimeException refused) {
            recordSend(message, false, start);
            throw refused;
        }
        var unused = outcome.whenComplete((receipt, failure) -> recordSend(message, failure == null, start));
        return outcome;
    }

    private void recordSend(Outgoing message, boolean success, long start) {
        record(
                sent,
                "waybill.sent",
                "kind",
                new Series(message.topic(), message.kind().name(), success),
                start);
    }

    private void record(Map<Series, Timer> timers, String name, String detail, Series series, long start) {
        Timer timer = timers.get(series);
        if (timer == null) {
            timer = registry.timer(
                    name,
                    broker.and("topic", series.topic())
                            .and(detail, series.detail())
                            .and("outcome", series.success() ? "success" : "failure"));
            timers.put(series, timer);
        }
        timer.record(System.nanoTime() - start, TimeUnit.NANOSECONDS);
    }

    @Override
    public void onRetry(Message<?> message, Throwable error, Duration delay) {
        count("waybill.retries", message.topic(), message.group());
    }

    @Override
    public void onDeadLetter(Message<?> message, Throwable error) {
        count("waybill.dead.letters", message.topic(), message.group());
    }

    @Override
    public void onTtlExpired(Message<?> message, Duration age) {
        count("waybill.expired", message.topic(), message.group());
    }

    @Override
    public void onMessageLost(MessagingObserver.Loss loss) {
        count("waybill.losses", loss.topic(), loss.group());
    }

    private void count(String name, String topic, Optional<String> group) {
        registry.counter(name, broker.and("topic", topic).and("group", group.orElse(NO_GROUP)))
                .increment();
    }

    /** Registers the gauges, which read what the process knows and never ask the broker. */
    static void gauges(MeterRegistry registry, String name, MessageBroker broker) {
        for (Subscription.Status status : Subscription.Status.values()) {
            if (status != Subscription.Status.CLOSED) {
                Gauge.builder(
                                "waybill.subscriptions",
                                () -> broker.subscriptions().stream()
                                        .filter(subscription -> subscription.status() == status)
                                        .count())
                        .tags("broker", name, "status", status.name())
                        .register(registry);
            }
        }
        Gauge.builder(
                        "waybill.circuits.open",
                        () -> broker.subscriptions().stream()
                                .flatMap(subscription -> subscription.circuits().stream())
                                .filter(circuit -> circuit.state() != Circuit.State.CLOSED)
                                .count())
                .tags("broker", name)
                .register(registry);
    }
}
