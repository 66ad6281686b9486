package dev.waybill.benchmarks;

import dev.waybill.Admin;
import dev.waybill.Capability;
import dev.waybill.CircuitBreaker;
import dev.waybill.Compression;
import dev.waybill.Deduplication;
import dev.waybill.DeduplicationStore;
import dev.waybill.Expiry;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.MessageHandler;
import dev.waybill.Pull;
import dev.waybill.RetryPolicy;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.Topics;
import dev.waybill.events.EventBridge;
import dev.waybill.events.EventType;
import dev.waybill.events.IntegrationEvents;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Times one feature beside the plain way to do the same work, in one JVM, on topics of their own. */
final class Features {
    private static final SubscribeOptions GROUP = SubscribeOptions.group(Load.GROUP);
    private static final int IN_A_TRANSACTION = 1_000;
    private static final int QUESTIONS = 50;

    private final ApiContender api;
    private final MessageBroker broker;
    private final Load round;
    private final Answer answer = new Answer();
    private final List<String> topics = new ArrayList<>();

    /** Some work on a load, whose topic and group have been declared. */
    interface Step {
        void run(Load load, Topic<Order> topic) throws Exception;
    }

    /** Starts to consume, and returns what ends that. */
    interface Consumption {
        AutoCloseable start(Topic<Order> topic, Tally tally) throws Exception;
    }

    Features(ApiContender api, Load round) {
        this.api = api;
        this.broker = api.broker;
        this.round = round;
    }

    Answer run(Work work) throws Exception {
        switch (work) {
            case BATCHES ->
                beside(
                        "batches",
                        (topic, tally) -> broker.subscribeBatch(
                                topic, Load.GROUP, batch -> batch.payloads().forEach(tally::accept)));
            case PULL -> beside("pull", this::pull);
            case PATTERN ->
                beside(
                        "pattern",
                        (topic, tally) ->
                                broker.subscribe(Topics.matching(topic.name(), Order.class), GROUP, counting(tally)));
            case EXPIRY -> beside("expiry", with(GROUP.expiry(Expiry.after(Duration.ofHours(1)))));
            case CIRCUIT -> beside("circuit", with(GROUP.circuitBreaker(CircuitBreaker.defaults())));
            case DEDUP ->
                beside("dedup", with(GROUP.behavior(Deduplication.over(DeduplicationStore.inMemory(100_000)))));
            case RETRY -> retry();
            case DELAY -> new Delays(this, broker, answer).through();
            case WAITING -> new Delays(this, broker, answer).beside();
            case TRANSACTIONS -> transactions();
            case COMPRESSION -> compression();
            case TOMBSTONES -> tombstones();
            case BRIDGE -> bridge();
            case ADMIN -> admin();
            default -> throw new IllegalArgumentException(work + " is no feature.");
        }
        topics.forEach(broker.admin()::deleteTopic);
        return answer;
    }

    /** The round's messages, on a fresh topic with its group. */
    Load fresh() {
        Load load = round.on(round.topic() + "-" + topics.size());
        topics.add(load.topic());
        api.prepare(load);
        return load;
    }

    /** Times sending all but the first order, which opens whatever is opened on first use. */
    void publishing(String name, Load load, Step send) throws Exception {
        Topic<Order> topic = ApiContender.topic(load);
        send.run(load.firstOnly(), topic);
        Cost start = Cost.now();
        send.run(load.rest(), topic);
        answer.add(name, Cost.now().since(start));
    }

    void consuming(String name, Load load, Tally tally, Consumption consumption) throws Exception {
        try (AutoCloseable running = consumption.start(ApiContender.topic(load), tally)) {
            answer.add(name, tally.cost());
        }
    }

    Step plainly() {
        return (load, topic) -> api.publish(load);
    }

    Consumption with(SubscribeOptions options) {
        return (topic, tally) -> broker.subscribe(topic, options, counting(tally));
    }

    private static MessageHandler<Order> counting(Tally tally) {
        return message -> tally.accept(message.payload());
    }

    private Load backlog() throws Exception {
        Load load = fresh();
        api.publish(load);
        return load;
    }

    private void beside(String feature, Consumption consumption) throws Exception {
        Load plain = backlog();
        consuming("consume/plain", plain, new Tally(plain), with(GROUP));
        Load other = backlog();
        consuming("consume/" + feature, other, new Tally(other), consumption);
    }

    private AutoCloseable pull(Topic<Order> topic, Tally tally) {
        Pull<Message<Order>> pull = broker.pull(topic, Load.GROUP);
        while (!tally.isComplete()) {
            tally.accept(pull.next().payload());
        }
        return pull;
    }

    /** Every message fails once, and waits a tenth of a second. */
    private void retry() throws Exception {
        RetryPolicy inPlace = RetryPolicy.attempts(2)
                .backoff(Duration.ofMillis(100), Duration.ofMillis(100))
                .withoutJitter();
        RuntimeException failure = new IllegalStateException("The first attempt fails.");
        for (RetryPolicy policy : List.of(inPlace, inPlace.durable().allowingReordering())) {
            Load load = backlog();
            consuming(
                    policy.equals(inPlace) ? "fail-once/plain" : "fail-once/durable",
                    load,
                    Tally.inAnyOrder(load),
                    (topic, tally) -> broker.subscribe(topic, GROUP.retry(policy), message -> {
                        if (message.attempt() == 1) {
                            throw failure;
                        }
                        tally.accept(message.payload());
                    }));
        }
    }

    private void transactions() throws Exception {
        publishing("publish/plain", fresh(), (load, topic) -> broker.publishAll(topic, load.orders()));
        publishing("publish/atomic", fresh(), (load, topic) -> {
            for (Iterator<Order> orders = load.orders().iterator(); orders.hasNext(); ) {
                broker.transaction(transaction -> {
                    for (int i = 0; i < IN_A_TRANSACTION && orders.hasNext(); i++) {
                        transaction.publish(topic, orders.next());
                    }
                });
            }
        });
        transforming(
                "plain",
                (from, to) -> broker.subscribe(from, GROUP, message -> {
                    var unused = broker.publishAsync(to, message.payload());
                }));
        transforming(
                "once",
                (from, to) -> broker.subscribeTransactional(
                        from, GROUP, (message, output) -> output.publish(to, message.payload())));
    }

    /** Copies a backlog to another topic, and times its arrival there. */
    private void transforming(String name, BiFunction<Topic<Order>, Topic<Order>, Subscription> copier)
            throws Exception {
        Topic<Order> from = ApiContender.topic(backlog());
        Load to = fresh();
        consuming("transform/" + name, to, new Tally(to), (topic, tally) -> {
            try (Subscription reader = broker.subscribe(topic, GROUP, counting(tally));
                    Subscription copying = copier.apply(from, topic)) {
                tally.await();
                return reader;
            }
        });
    }

    private void compression() throws Exception {
        publishing("publish/plain", fresh(), plainly());
        for (Compression kind : EnumSet.complementOf(EnumSet.of(Compression.NONE))) {
            publishing("publish/" + kind.name().toLowerCase(Locale.ROOT), fresh(), (load, topic) -> {
                Topic<Order> compressed = topic.compression(kind);
                ApiContender.publishEach(load, order -> broker.publishAsync(compressed, order));
            });
        }
    }

    private void tombstones() throws Exception {
        publishing(
                "blocking-publish/plain",
                fresh(),
                (load, topic) -> load.orders().forEach(order -> broker.publish(topic, order)));
        publishing(
                "blocking-publish/tombstone",
                fresh(),
                (load, topic) -> load.orders().forEach(order -> broker.publishTombstone(topic, order.customer())));
    }

    private void bridge() throws Exception {
        IntegrationEvents events = IntegrationEvents.over(broker);
        publishing("publish-event/plain", fresh(), (load, topic) -> {
            EventType<Order> type = EventsContender.type(load);
            ApiContender.publishEach(load, order -> events.publishAsync(type, order));
        });
        publishing("publish-event/bridge", fresh(), (load, topic) -> {
            CompletableFuture<Throwable> failure = new CompletableFuture<>();
            try (EventBridge bridge = events.bridge()
                    .forwarding(EventsContender.type(load))
                    .start((event, cause) -> failure.complete(cause))) {
                load.orders().forEach(bridge);
            }
            if (failure.isDone()) {
                throw new IllegalStateException("The bridge failed.", failure.join());
            }
        });
    }

    /** With a backlog behind them, since no answer should take longer for one. */
    private void admin() throws Exception {
        String topic = backlog().topic();
        Admin admin = broker.admin();
        asking("topics", admin::topics);
        asking("describe", () -> admin.describe(topic));
        asking("groups", () -> admin.groups(topic));
        asking("lag", () -> admin.lag(topic, Load.GROUP));
        if (broker.supports(Capability.SEEK)) {
            asking("seek", () -> admin.seek(topic, Load.GROUP, StartAt.earliest()));
        }
    }

    private void asking(String name, Runnable question) {
        Cost start = Cost.now();
        IntStream.range(0, QUESTIONS).forEach(i -> question.run());
        answer.add("admin/" + name, Cost.now().since(start), QUESTIONS);
    }
}
