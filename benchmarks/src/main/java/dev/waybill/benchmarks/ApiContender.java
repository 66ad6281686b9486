package dev.waybill.benchmarks;

import dev.waybill.Endpoint;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.MessageHandler;
import dev.waybill.Receipt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import java.util.Collections;
import java.util.Iterator;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Waybill's broker API with every option at its default. */
class ApiContender implements Contender {
    final MessageBroker broker;

    ApiContender(String url) {
        this(MessageBroker.connect(url));
    }

    ApiContender(MessageBroker broker) {
        this.broker = broker;
    }

    static Topic<Order> topic(Load load) {
        Topic<Order> topic = Topic.of(load.topic(), Order.class);
        return load.keyed() ? topic.keyedBy(Order::customer) : topic;
    }

    @Override
    public void prepare(Load load) {
        broker.admin().declare(topic(load), Load.GROUP);
    }

    @Override
    public void publish(Load load) throws Exception {
        Topic<Order> topic = topic(load);
        publishEach(load, order -> broker.publishAsync(topic, order));
    }

    static void publishEach(Load load, Function<Order, CompletableFuture<Receipt>> publish) throws Exception {
        Confirmations confirmations = new Confirmations(load);
        BiConsumer<Receipt, @Nullable Throwable> callback = (receipt, failure) -> confirmations.report(failure);
        for (Order order : load.orders()) {
            var unused = publish.apply(order).whenComplete(callback);
        }
        confirmations.await();
    }

    @Override
    public void publishOne(Load load, Order order) {
        broker.publish(topic(load), order);
    }

    @Override
    public void consume(Load load, Tally tally) throws Exception {
        try (Subscription subscription =
                broker.subscribe(topic(load), Load.GROUP, message -> tally.accept(message.payload()))) {
            tally.await();
        }
    }

    /** Consumes with a handler that takes 5 ms, 1,024 at a time. */
    void consumeSlowly(Load load, Tally tally) throws Exception {
        MessageHandler<Order> handler = message -> {
            Thread.sleep(5);
            tally.accept(message.payload());
        };
        try (Subscription subscription =
                broker.subscribe(topic(load), SubscribeOptions.group(Load.GROUP).concurrency(1024), handler)) {
            tally.await();
        }
    }

    /** Has 64 callers ask an echoing responder, each waiting for its reply before it asks again. */
    void request(Load load, Tally tally) throws Exception {
        Endpoint<Order, Order> echo = Endpoint.of(load.topic(), Order.class, Order.class);
        Iterator<Order> orders = load.orders().iterator();
        Supplier<Optional<Order>> next = () -> {
            synchronized (orders) {
                return orders.hasNext() ? Optional.of(orders.next()) : Optional.empty();
            }
        };
        Callable<Boolean> caller = () -> {
            for (Optional<Order> order = next.get(); order.isPresent(); order = next.get()) {
                tally.accept(broker.request(echo, order.get()));
            }
            return true;
        };
        ExecutorService callers = Executors.newCachedThreadPool();
        try (Subscription responder = broker.respond(echo, Message::payload)) {
            for (Future<Boolean> done : callers.invokeAll(Collections.nCopies(64, caller))) {
                done.get();
            }
        } finally {
            callers.shutdown();
        }
    }

    @Override
    public void close() {
        broker.close();
    }
}
