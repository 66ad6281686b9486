package dev.waybill;

import dev.waybill.spi.EngineProvider;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A connection to one broker. It is thread-safe; make one for each broker and share it.
 *
 * <p>Handlers are plain blocking code and run on Waybill's own threads, never on a client's I/O thread. Those are
 * daemon threads, so a service's {@code main} ends with {@link #closeOnShutdown()} and {@link #awaitClosed()}.
 */
public interface MessageBroker extends AutoCloseable {

    /**
     * Connects to the broker named by the environment variable {@code WAYBILL_URL}. Without it, memory is used only if
     * no other broker module is present.
     */
    static MessageBroker connect() {
        return builder().build();
    }

    /** Connects to the broker at {@code url}; see {@link BrokerBuilder#build()}. */
    static MessageBroker connect(String url) {
        return builder().url(url).build();
    }

    /** Starts describing a connection. */
    static BrokerBuilder builder() {
        return ServiceLoader.load(EngineProvider.class)
                .findFirst()
                .orElseThrow(() -> new ConfigurationException(
                        "No broker module was found. Add one as a run-time dependency, such as"
                                + " dev.waybill:broker-kafka or dev.waybill:broker-memory."))
                .newBuilder();
    }

    /** This instance's name; see {@link BrokerBuilder#name}. */
    String name();

    /** The kind of broker, such as {@code Kafka}. */
    String brokerName();

    /** Whether this kind of broker can do that. */
    boolean supports(Capability capability);

    /** Publishes with default options; see {@link #publish(Topic, Object, PublishOptions)}. */
    default <T> Receipt publish(Topic<T> topic, T payload) {
        return publish(topic, payload, PublishOptions.defaults());
    }

    /**
     * Blocks until the broker holds the message, as durably as it is configured to.
     *
     * @throws PublishException if the broker did not confirm it within the send timeout
     * @throws InvalidMessageException if a validator or a rule for keys refuses it
     * @throws CodecException if the payload cannot be encoded
     */
    <T> Receipt publish(Topic<T> topic, T payload, PublishOptions options);

    /** Publishes with default options; see {@link #publishAsync(Topic, Object, PublishOptions)}. */
    default <T> CompletableFuture<Receipt> publishAsync(Topic<T> topic, T payload) {
        return publishAsync(topic, payload, PublishOptions.defaults());
    }

    /**
     * Starts a publish. Every failure that {@code publish} throws arrives through the future, whose callbacks never run
     * on a client's I/O thread and may block.
     *
     * <p>The call itself blocks on a topic's first use, and while the send window is full. Messages of one key are
     * stored in the order of the calls; when one fails, so do those that were started before its future completed.
     *
     * <p>Inside a handler, the handled message is settled only once this publish is confirmed, and a failure of the
     * publish fails the handler's attempt, along with its later keyed publishes.
     */
    <T> CompletableFuture<Receipt> publishAsync(Topic<T> topic, T payload, PublishOptions options);

    /** Publishes many with default options; see {@link #publishAll(Topic, Iterable, Function)}. */
    default <T> List<Receipt> publishAll(Topic<T> topic, Iterable<? extends T> payloads) {
        return publishAll(topic, payloads, payload -> PublishOptions.defaults());
    }

    /**
     * Publishes many messages without waiting between them, and blocks until the broker holds them all. It is not
     * atomic: it stops at the first failure.
     *
     * @param options gives each payload's key, id and headers
     * @return the receipts, in the order of the payloads
     * @throws PublishAllException which says what was stored
     */
    <T> List<Receipt> publishAll(
            Topic<T> topic, Iterable<? extends T> payloads, Function<? super T, PublishOptions> options);

    /** Publishes a tombstone with default options. */
    default Receipt publishTombstone(Topic<?> topic, String key) {
        return publishTombstone(topic, PublishOptions.defaults().key(key));
    }

    /**
     * Publishes a {@linkplain Message#isTombstone() tombstone} for the key in the options, in that key's order. It
     * passes the egress behaviours but no validator, and blocks and fails as {@code publish} does.
     */
    Receipt publishTombstone(Topic<?> topic, PublishOptions options);

    /**
     * Runs {@code sends} on this thread, then stores what it added, in any topics, all together or not at all. If it
     * throws, nothing is sent.
     *
     * @return the receipts, in the order added
     * @throws PublishException if the commit failed, with the first message's id
     * @throws TransactionFencedException if another instance has taken the transactional id
     * @throws MessagingNotSupportedException without {@link Capability#TRANSACTIONS}
     */
    List<Receipt> transaction(Consumer<Transaction> sends);

    /** Encodes with default options; see {@link #encode(Topic, Object, PublishOptions)}. */
    default <T> EncodedMessage encode(Topic<T> topic, T payload) {
        return encode(topic, payload, PublishOptions.defaults());
    }

    /**
     * The first half of a publish: validates, runs the egress behaviours and encodes, which fixes the id, key and
     * headers. It does not contact the broker.
     */
    <T> EncodedMessage encode(Topic<T> topic, T payload, PublishOptions options);

    /**
     * The second half of a publish: sends the message as it is, with no validator or behaviour. It blocks and fails as
     * {@code publish} does.
     */
    Receipt forward(EncodedMessage message);

    /** Starts a {@link #forward}, with the contract of {@code publishAsync}. */
    CompletableFuture<Receipt> forwardAsync(EncodedMessage message);

    /**
     * Forwards many messages, to any topics, with the contract of {@link #publishAll(Topic, Iterable, Function)}. After
     * a failure no later message of that key is sent, which a loop over {@code forwardAsync} cannot make sure of.
     */
    List<Receipt> forwardAll(Iterable<EncodedMessage> messages);

    /** Subscribes as an instance of a durable group, with default options. */
    default <T> Subscription subscribe(Topics<T> topic, String group, MessageHandler<T> handler) {
        return subscribe(topic, SubscribeOptions.group(group), handler);
    }

    /**
     * Subscribes, and blocks until whatever is published afterwards is sure to reach the group. The handler is called
     * from many threads at once, but for one message of a key at a time.
     *
     * @throws ConfigurationException if the topic is missing and may not be created, or the broker disagrees about its
     *     keying
     * @throws BrokerAccessException if a right is missing
     * @throws BrokerUnavailableException if the broker cannot be reached
     */
    <T> Subscription subscribe(Topics<T> topic, SubscribeOptions options, MessageHandler<T> handler);

    /** Subscribes a batch handler as an instance of a durable group, with default options. */
    default <T> Subscription subscribeBatch(Topics<T> topic, String group, BatchHandler<T> handler) {
        return subscribeBatch(topic, SubscribeOptions.group(group), Batching.defaults(), handler);
    }

    /** As {@code subscribe}, for a handler of batches. Concurrency and the handler timeout apply to whole batches. */
    <T> Subscription subscribeBatch(
            Topics<T> topic, SubscribeOptions options, Batching batching, BatchHandler<T> handler);

    /**
     * As {@code subscribe}, for a group whose output is stored exactly once. Its dead letters and durable retries are
     * stored at least once.
     *
     * @throws MessagingNotSupportedException without {@link Capability#TRANSACTIONS}
     */
    <T> Subscription subscribeTransactional(Topics<T> topic, SubscribeOptions options, TransactionalHandler<T> handler);

    /** Pulls as an instance of a durable group, with default options. */
    default <T> Pull<Message<T>> pull(Topics<T> topic, String group) {
        return pull(topic, SubscribeOptions.group(group), PullOptions.defaults());
    }

    /**
     * Subscribes for a caller that reads messages itself. It blocks as {@code subscribe} does, and leaves it to the
     * pull to throw what went wrong. The high-water mark takes the place of the concurrency, and there can be no
     * handler timeout.
     */
    <T> Pull<Message<T>> pull(Topics<T> topic, SubscribeOptions options, PullOptions pulling);

    /** Answers requests with default options. */
    default <Q, R> Subscription respond(Endpoint<Q, R> endpoint, Responder<Q, R> responder) {
        return respond(endpoint, RespondOptions.defaults(), responder);
    }

    /**
     * Answers the endpoint's requests, sharing them with its other responders. It blocks and fails as {@code subscribe}
     * does. A failed request is not retried, and one whose caller has given up is skipped. One that is cut off by
     * closing or a crash may reach another responder.
     */
    <Q, R> Subscription respond(Endpoint<Q, R> endpoint, RespondOptions options, Responder<Q, R> responder);

    /** Asks with default options; see {@link #request(Endpoint, Object, RequestOptions)}. */
    default <Q, R> R request(Endpoint<Q, R> endpoint, Q question) {
        return request(endpoint, question, RequestOptions.defaults());
    }

    /**
     * Sends a request and blocks for the reply. It may be called from a handler or a responder.
     *
     * @throws RequestTimeoutException if no reply came in time
     * @throws RemoteHandlerException if the responder failed
     * @throws ReplyInboxUnavailableException if a right or a resource that replies need is missing
     */
    <Q, R> R request(Endpoint<Q, R> endpoint, Q question, RequestOptions options);

    /** Asks with default options; see {@link #requestAsync(Endpoint, Object, RequestOptions)}. */
    default <Q, R> CompletableFuture<R> requestAsync(Endpoint<Q, R> endpoint, Q question) {
        return requestAsync(endpoint, question, RequestOptions.defaults());
    }

    /**
     * Starts a request. Every failure arrives through the future. The call blocks on an endpoint's first use, and while
     * the send window is full of unanswered requests.
     */
    <Q, R> CompletableFuture<R> requestAsync(Endpoint<Q, R> endpoint, Q question, RequestOptions options);

    /** This instance's open subscriptions and responders, as of now. */
    List<Subscription> subscriptions();

    /**
     * {@linkplain Subscription#pause Pauses} this instance's subscriptions in a group.
     *
     * @throws ConfigurationException if it has none
     */
    void pause(String group);

    /**
     * {@linkplain Subscription#resume Resumes} this instance's subscriptions in a group.
     *
     * @throws ConfigurationException if it has none
     */
    void resume(String group);

    /**
     * {@linkplain Subscription#close Closes} this instance's subscriptions in a group. The broker keeps the group's
     * messages.
     *
     * @throws ConfigurationException if it has none
     */
    void stop(String group);

    /** A group's dead letters on a topic. */
    default DeadLetters deadLetters(Topic<?> topic, String group) {
        return deadLetters(topic.name(), group);
    }

    /** A group's dead letters on a topic. The group need not be running. */
    DeadLetters deadLetters(String topic, String group);

    /** Manages topics and groups. */
    Admin admin();

    /** The codec that this broker uses for a topic: the topic's own, or else the broker's. */
    <T> Codec<T> codec(Topic<T> topic);

    /** Asks the broker and every subscription how they are. Blocks for a few seconds at most. */
    Health health();

    /** The vendor's client of that type, if this broker has one. Waybill still owns it. */
    <C> Optional<C> unwrap(Class<C> type);

    /** Closes this broker when the JVM shuts down, as on SIGTERM. */
    void closeOnShutdown();

    /** Blocks until this broker has closed. */
    void awaitClosed() throws InterruptedException;

    /**
     * Stops fetching, lets running handlers finish and settles them, flushes sends and hands the rest back, all within
     * the close timeout. A handler that is still running near the end is interrupted, and its message is delivered
     * again.
     *
     * <p>It blocks, except in a handler or a future's callback, where it starts the closing and returns. It may be
     * repeated.
     */
    @Override
    void close();
}
