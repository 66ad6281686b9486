package dev.waybill;

import dev.waybill.spi.EngineProvider;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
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

    /** Subscribes as an instance of a durable group, with default options. */
    default <T> Subscription subscribe(Topic<T> topic, String group, MessageHandler<T> handler) {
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
    <T> Subscription subscribe(Topic<T> topic, SubscribeOptions options, MessageHandler<T> handler);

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
