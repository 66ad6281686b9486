package dev.waybill.memory;

import dev.waybill.Admin;
import dev.waybill.BatchHandler;
import dev.waybill.Batching;
import dev.waybill.Capability;
import dev.waybill.Codec;
import dev.waybill.DeadLetters;
import dev.waybill.EncodedMessage;
import dev.waybill.Endpoint;
import dev.waybill.Health;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.MessageHandler;
import dev.waybill.PublishOptions;
import dev.waybill.Pull;
import dev.waybill.PullOptions;
import dev.waybill.Receipt;
import dev.waybill.RequestOptions;
import dev.waybill.RespondOptions;
import dev.waybill.Responder;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.Topics;
import dev.waybill.Transaction;
import dev.waybill.TransactionalHandler;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/** Passes every call to another broker. */
abstract class DelegatingBroker implements MessageBroker {
    private final MessageBroker broker;

    DelegatingBroker(MessageBroker broker) {
        this.broker = broker;
    }

    @Override
    public String name() {
        return broker.name();
    }

    @Override
    public String brokerName() {
        return broker.brokerName();
    }

    @Override
    public boolean supports(Capability capability) {
        return broker.supports(capability);
    }

    @Override
    public <T> Receipt publish(Topic<T> topic, T payload, PublishOptions options) {
        return broker.publish(topic, payload, options);
    }

    @Override
    public <T> CompletableFuture<Receipt> publishAsync(Topic<T> topic, T payload, PublishOptions options) {
        return broker.publishAsync(topic, payload, options);
    }

    @Override
    public <T> List<Receipt> publishAll(
            Topic<T> topic, Iterable<? extends T> payloads, Function<? super T, PublishOptions> options) {
        return broker.publishAll(topic, payloads, options);
    }

    @Override
    public <T> EncodedMessage encode(Topic<T> topic, T payload, PublishOptions options) {
        return broker.encode(topic, payload, options);
    }

    @Override
    public Receipt forward(EncodedMessage message) {
        return broker.forward(message);
    }

    @Override
    public CompletableFuture<Receipt> forwardAsync(EncodedMessage message) {
        return broker.forwardAsync(message);
    }

    @Override
    public List<Receipt> forwardAll(Iterable<EncodedMessage> messages) {
        return broker.forwardAll(messages);
    }

    @Override
    public Receipt publishTombstone(Topic<?> topic, PublishOptions options) {
        return broker.publishTombstone(topic, options);
    }

    @Override
    public List<Receipt> transaction(Consumer<Transaction> sends) {
        return broker.transaction(sends);
    }

    @Override
    public <T> Subscription subscribe(Topics<T> topic, SubscribeOptions options, MessageHandler<T> handler) {
        return broker.subscribe(topic, options, handler);
    }

    @Override
    public <T> Subscription subscribeBatch(
            Topics<T> topic, SubscribeOptions options, Batching batching, BatchHandler<T> handler) {
        return broker.subscribeBatch(topic, options, batching, handler);
    }

    @Override
    public <T> Subscription subscribeTransactional(
            Topics<T> topic, SubscribeOptions options, TransactionalHandler<T> handler) {
        return broker.subscribeTransactional(topic, options, handler);
    }

    @Override
    public <T> Pull<Message<T>> pull(Topics<T> topic, SubscribeOptions options, PullOptions pulling) {
        return broker.pull(topic, options, pulling);
    }

    @Override
    public <Q, R> Subscription respond(Endpoint<Q, R> endpoint, RespondOptions options, Responder<Q, R> responder) {
        return broker.respond(endpoint, options, responder);
    }

    @Override
    public <Q, R> R request(Endpoint<Q, R> endpoint, Q question, RequestOptions options) {
        return broker.request(endpoint, question, options);
    }

    @Override
    public <Q, R> CompletableFuture<R> requestAsync(Endpoint<Q, R> endpoint, Q question, RequestOptions options) {
        return broker.requestAsync(endpoint, question, options);
    }

    @Override
    public List<Subscription> subscriptions() {
        return broker.subscriptions();
    }

    @Override
    public void pause(String group) {
        broker.pause(group);
    }

    @Override
    public void resume(String group) {
        broker.resume(group);
    }

    @Override
    public void stop(String group) {
        broker.stop(group);
    }

    @Override
    public DeadLetters deadLetters(String topic, String group) {
        return broker.deadLetters(topic, group);
    }

    @Override
    public Admin admin() {
        return broker.admin();
    }

    @Override
    public <T> Codec<T> codec(Topic<T> topic) {
        return broker.codec(topic);
    }

    @Override
    public Health health() {
        return broker.health();
    }

    @Override
    public <C> Optional<C> unwrap(Class<C> type) {
        return broker.unwrap(type);
    }

    @Override
    public void closeOnShutdown() {
        broker.closeOnShutdown();
    }

    @Override
    public void awaitClosed() throws InterruptedException {
        broker.awaitClosed();
    }

    @Override
    public void close() {
        broker.close();
    }

    @Override
    public String toString() {
        return broker.toString();
    }
}
