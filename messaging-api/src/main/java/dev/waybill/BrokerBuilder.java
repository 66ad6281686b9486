package dev.waybill;

import static java.util.Objects.requireNonNull;

import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportCustomizer;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Describes a connection. Not thread-safe. An option that is set here wins over the URL's query. */
public interface BrokerBuilder {

    /** The broker, such as {@code kafka://host:9092}. The default is {@code WAYBILL_URL}. */
    BrokerBuilder url(String url);

    /** Uses this transport instead of a URL. The broker closes it. */
    BrokerBuilder transport(Transport transport);

    /** Wraps the transport, whichever it is, to watch it or to inject faults. */
    BrokerBuilder decorateTransport(UnaryOperator<Transport> decorator);

    /** Adjusts a vendor's client. A customizer for another broker than the one in use is ignored. */
    BrokerBuilder customize(TransportCustomizer customizer);

    /** Sets an option as the URL's query would, such as {@code native.linger.ms}. */
    BrokerBuilder option(String name, String value);

    /**
     * Names this instance, usually after the service. The name appears in logs and thread names, as the CloudEvents
     * source, and in the reply inbox's name. An instance named {@code audit} that has no URL reads
     * {@code WAYBILL_AUDIT_URL} before {@code WAYBILL_URL}.
     */
    default BrokerBuilder name(String name) {
        return option("name", name);
    }

    /** Whether missing topics and groups are created, as they are by default. */
    default BrokerBuilder provision(boolean create) {
        return option("provision", Boolean.toString(create));
    }

    /** With provisioning off, how long to wait for a missing topic to appear. The default is zero. */
    default BrokerBuilder topicWait(Duration wait) {
        return option("topicWait", wait.toString());
    }

    /** The limit on connecting, and on each call that manages the broker. The default is 10 s. */
    default BrokerBuilder connectTimeout(Duration timeout) {
        return option("connectTimeout", timeout.toString());
    }

    /** How long a send may stay unconfirmed. The default is 30 s. */
    default BrokerBuilder sendTimeout(Duration timeout) {
        return option("sendTimeout", timeout.toString());
    }

    /** How long a request waits for its reply unless it says otherwise. The default is 5 s. */
    default BrokerBuilder requestTimeout(Duration timeout) {
        return option("requestTimeout", timeout.toString());
    }

    /** The limit on closing. The default is 20 s. */
    default BrokerBuilder closeTimeout(Duration timeout) {
        return option("closeTimeout", timeout.toString());
    }

    /**
     * How long a delivery waits for the factories to finish before the observer hears of a
     * {@link ChainGateTimeoutException}. The message is kept. The default is 10 s; zero waits for ever.
     */
    default BrokerBuilder chainReadyTimeout(Duration timeout) {
        return option("chainReadyTimeout", timeout.toString());
    }

    /** The codec for topics that name none. The default is JSON. */
    BrokerBuilder codec(CodecFactory codecs);

    /** Adds an observer. */
    BrokerBuilder observer(MessagingObserver observer);

    /** Adds a behaviour around every handler and responder. The first added is outermost. */
    default BrokerBuilder ingress(IngressBehavior behavior) {
        requireNonNull(behavior, "behavior");
        return ingressFactory(broker -> behavior);
    }

    /** Adds an ingress behaviour that needs the broker. The factory may publish and subscribe. */
    BrokerBuilder ingressFactory(Function<MessageBroker, IngressBehavior> factory);

    /** Adds a behaviour around every publish, request and reply. The first added is outermost. */
    default BrokerBuilder egress(EgressBehavior behavior) {
        requireNonNull(behavior, "behavior");
        return egressFactory(broker -> behavior);
    }

    /** Adds an egress behaviour that needs the broker. The factory itself cannot send yet. */
    BrokerBuilder egressFactory(Function<MessageBroker, EgressBehavior> factory);

    /** Declares a subscription in a group, with default options. */
    default <T> BrokerBuilder subscribe(Topics<T> topic, String group, MessageHandler<T> handler) {
        return subscribe(topic, SubscribeOptions.group(group), handler);
    }

    /** Declares a subscription. */
    default <T> BrokerBuilder subscribe(Topics<T> topic, SubscribeOptions options, MessageHandler<T> handler) {
        return subscriptionFactory(broker -> broker.subscribe(topic, options, handler));
    }

    /** Declares subscriptions or responders that need the broker. */
    BrokerBuilder subscriptionFactory(Consumer<MessageBroker> factory);

    /**
     * Lists the native resources and the permissions that a service needs to run with provisioning off, under this
     * builder's URL, name and bindings. It does not connect.
     *
     * @throws ConfigurationException if the URL or an option is wrong, or the broker's module absent
     */
    Plan plan(List<? extends Need> needs);

    /**
     * Connects, then runs the factories on this thread: egress, ingress, then subscriptions. No handler runs until all
     * have returned. If one throws, the broker is closed.
     *
     * @throws ConfigurationException if the URL or an option is wrong, or the broker's module absent
     * @throws BrokerAccessException if the credentials or the certificate are refused
     * @throws BrokerUnavailableException if the broker did not answer within the connect timeout
     */
    MessageBroker build();
}
