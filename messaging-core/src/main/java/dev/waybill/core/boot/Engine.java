package dev.waybill.core.boot;

import static dev.waybill.spi.Text.quote;

import dev.waybill.Admin;
import dev.waybill.BatchHandler;
import dev.waybill.Batching;
import dev.waybill.Capability;
import dev.waybill.Codec;
import dev.waybill.ConfigurationException;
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
import dev.waybill.core.feature.admin.EngineAdmin;
import dev.waybill.core.feature.deadletter.DeadLetterOffice;
import dev.waybill.core.feature.pattern.PatternWatch;
import dev.waybill.core.feature.pull.Puller;
import dev.waybill.core.feature.request.Answerer;
import dev.waybill.core.feature.request.Requester;
import dev.waybill.core.feature.transaction.Transactor;
import dev.waybill.core.handle.Feed;
import dev.waybill.core.handle.Handling;
import dev.waybill.core.handle.LiveSubscription;
import dev.waybill.core.handle.Services;
import dev.waybill.core.receive.Pump;
import dev.waybill.core.runtime.Failures;
import dev.waybill.core.send.Publisher;
import dev.waybill.core.wire.Envelope;
import dev.waybill.core.wire.ReceivedMessage;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** {@link MessageBroker} over any transport. It only delegates. */
final class Engine implements MessageBroker, TestHooks {
    /** Enough to leave the groups, with no wait for deliveries that stand at a gate which will not open. */
    private static final Duration ABORT_TIMEOUT = Duration.ofSeconds(2);

    private final Services services;
    private final Publisher publisher;
    private final Requester requester;
    private final DeadLetterOffice deadLetters;
    private final Lifecycle lifecycle;

    Engine(Services services) {
        this.services = services;
        this.publisher = services.publisher();
        this.requester = new Requester(services);
        this.deadLetters = new DeadLetterOffice(services);
        this.lifecycle = new Lifecycle(services, requester);
    }

    @Override
    public String name() {
        return services.settings().name();
    }

    @Override
    public String brokerName() {
        return services.transport().brokerName();
    }

    @Override
    public boolean supports(Capability capability) {
        return services.transport().capabilities().contains(capability);
    }

    @Override
    public <T> Receipt publish(Topic<T> topic, T payload, PublishOptions options) {
        return publisher.publish(topic, payload, options);
    }

    @Override
    public <T> CompletableFuture<Receipt> publishAsync(Topic<T> topic, T payload, PublishOptions options) {
        return publisher.publishAsync(topic, payload, options);
    }

    @Override
    public <T> List<Receipt> publishAll(
            Topic<T> topic, Iterable<? extends T> payloads, Function<? super T, PublishOptions> options) {
        return publisher.publishAll(topic, payloads, options);
    }

    @Override
    public <T> EncodedMessage encode(Topic<T> topic, T payload, PublishOptions options) {
        return publisher.encode(topic, payload, options);
    }

    @Override
    public Receipt forward(EncodedMessage message) {
        return publisher.forward(message);
    }

    @Override
    public CompletableFuture<Receipt> forwardAsync(EncodedMessage message) {
        return publisher.forwardAsync(message);
    }

    @Override
    public List<Receipt> forwardAll(Iterable<EncodedMessage> messages) {
        return publisher.forwardAll(messages);
    }

    @Override
    public Receipt publishTombstone(Topic<?> topic, PublishOptions options) {
        return publisher.publishTombstone(topic, options);
    }

    @Override
    public List<Receipt> transaction(Consumer<Transaction> sends) {
        return new Transactor(services).run(sends);
    }

    @Override
    public <T> Subscription subscribe(Topics<T> topic, SubscribeOptions options, MessageHandler<T> handler) {
        return subscribe(topic, options, Handling.single(options, handler));
    }

    @Override
    public <T> Subscription subscribeBatch(
            Topics<T> topic, SubscribeOptions options, Batching batching, BatchHandler<T> handler) {
        return subscribe(topic, options, Handling.batch(options, batching, handler));
    }

    @Override
    public <T> Subscription subscribeTransactional(
            Topics<T> topic, SubscribeOptions options, TransactionalHandler<T> handler) {
        return subscribe(topic, options, new Transactor(services).handling(options, handler));
    }

    @Override
    public <T> Pull<Message<T>> pull(Topics<T> topic, SubscribeOptions options, PullOptions pulling) {
        return Puller.<T>start(
                services.scheduler(), options, pulling, (bounded, handling) -> subscribe(topic, bounded, handling));
    }

    private <T> LiveSubscription subscribe(Topics<T> topics, SubscribeOptions options, Handling<T> handling) {
        if (topics instanceof Topics.Matching<T> pattern) {
            LiveSubscription subscription =
                    LiveSubscription.of(services, pattern.pattern().pattern(), options, handling);
            return lifecycle.start(subscription, () -> PatternWatch.start(services, pattern, options, subscription));
        }
        List<Topic<? extends T>> listed =
                topics instanceof Topics.Listed<T> several ? several.topics() : List.of((Topic<T>) topics);
        List<Feed> feeds = listed.stream()
                .flatMap(topic -> Feed.of(services, topic, options, Pump.Upkeep.RECREATES).stream())
                .toList();
        LiveSubscription subscription = LiveSubscription.of(
                services, listed.stream().map(Topic::name).collect(Collectors.joining(", ")), options, handling);
        return lifecycle.start(subscription, () -> subscription.read(feeds));
    }

    @Override
    public <Q, R> Subscription respond(Endpoint<Q, R> endpoint, RespondOptions options, Responder<Q, R> responder) {
        LiveSubscription subscription = Answerer.subscription(services, endpoint, options, responder);
        return lifecycle.start(subscription, () -> subscription.read(List.of(Answerer.feed(services, endpoint))));
    }

    @Override
    public <Q, R> R request(Endpoint<Q, R> endpoint, Q question, RequestOptions options) {
        return requester.request(endpoint, question, options);
    }

    @Override
    public <Q, R> CompletableFuture<R> requestAsync(Endpoint<Q, R> endpoint, Q question, RequestOptions options) {
        return requester.requestAsync(endpoint, question, options);
    }

    @Override
    public List<Subscription> subscriptions() {
        return List.copyOf(lifecycle.subscriptions());
    }

    @Override
    public void pause(String group) {
        inGroup(group).forEach(Subscription::pause);
    }

    @Override
    public void resume(String group) {
        inGroup(group).forEach(Subscription::resume);
    }

    @Override
    public void stop(String group) {
        LiveSubscription.closeAll(inGroup(group), services.settings().closeTimeout());
    }

    private List<LiveSubscription> inGroup(String group) {
        List<LiveSubscription> open = lifecycle.subscriptions();
        List<LiveSubscription> members = open.stream()
                .filter(subscription -> subscription.group().equals(Optional.of(group)))
                .toList();
        if (members.isEmpty()) {
            List<String> known = open.stream()
                    .flatMap(subscription -> subscription.group().stream())
                    .toList();
            throw new ConfigurationException("This instance has no open subscription in the group " + quote(group) + "."
                    + Text.suggestion(group, known));
        }
        return members;
    }

    @Override
    public DeadLetters deadLetters(String topic, String group) {
        return deadLetters.of(topic, group);
    }

    @Override
    public Admin admin() {
        return new EngineAdmin(services);
    }

    @Override
    public <T> Codec<T> codec(Topic<T> topic) {
        return services.codecs().of(topic);
    }

    @Override
    public Health health() {
        if (lifecycle.isClosing()) {
            return new Health(List.of("The broker " + name() + " is closed."));
        }
        List<String> problems = new ArrayList<>();
        try {
            services.transport().ping();
        } catch (TransportException e) {
            problems.add(Failures.message(e));
        }
        lifecycle.subscriptions().forEach(subscription -> problems.addAll(subscription.problems()));
        problems.addAll(services.relays().problems());
        requester.problem().ifPresent(problems::add);
        return new Health(problems);
    }

    @Override
    public <C> Optional<C> unwrap(Class<C> type) {
        return services.transport().unwrap(type);
    }

    @Override
    public void closeOnShutdown() {
        lifecycle.closeOnShutdown();
    }

    @Override
    public void awaitClosed() throws InterruptedException {
        lifecycle.awaitClosed();
    }

    @Override
    public void close() {
        lifecycle.close(services.settings().closeTimeout());
    }

    @Override
    public String nativeName(Topic<?> topic) {
        return services.names().topic(topic).name();
    }

    @Override
    public <T> Message<T> read(Topic<T> topic, Delivery delivery) {
        return new ReceivedMessage<>(new Envelope(services.codecs().source(topic, Optional.empty()), delivery), 1);
    }

    /** Closes an engine whose start has failed. */
    void abort() {
        lifecycle.close(ABORT_TIMEOUT);
    }

    @Override
    public String toString() {
        return name() + " on " + brokerName();
    }
}
