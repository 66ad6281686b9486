package dev.waybill.core.boot;

import static java.util.Objects.requireNonNull;

import dev.waybill.BrokerBuilder;
import dev.waybill.Codec;
import dev.waybill.CodecFactory;
import dev.waybill.EgressBehavior;
import dev.waybill.IngressBehavior;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingObserver;
import dev.waybill.Need;
import dev.waybill.Plan;
import dev.waybill.TypeToken;
import dev.waybill.core.config.Configuration;
import dev.waybill.core.config.Settings;
import dev.waybill.core.feature.admin.Uses;
import dev.waybill.core.handle.CrashGuard;
import dev.waybill.core.handle.Services;
import dev.waybill.core.relay.Relays;
import dev.waybill.core.runtime.Gate;
import dev.waybill.core.runtime.Observers;
import dev.waybill.core.runtime.Scheduler;
import dev.waybill.core.send.Callbacks;
import dev.waybill.core.send.Encoder;
import dev.waybill.core.send.Forwarder;
import dev.waybill.core.send.Postponer;
import dev.waybill.core.send.Publisher;
import dev.waybill.core.send.Validation;
import dev.waybill.core.topology.Faults;
import dev.waybill.core.topology.Topology;
import dev.waybill.core.wire.Codecs;
import dev.waybill.json.JsonCodec;
import dev.waybill.json.StructuredCloudEvents;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportCustomizer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Builds an engine: connects, wires the parts, runs the factories and opens the gates. */
public final class EngineBuilder implements BrokerBuilder {
    private final Function<String, Scheduler> schedulers;
    private final Configuration configuration = new Configuration();
    private final List<UnaryOperator<Transport>> decorators = new ArrayList<>();
    private final List<MessagingObserver> observers = new ArrayList<>();
    private final List<Function<MessageBroker, IngressBehavior>> ingress = new ArrayList<>();
    private final List<Function<MessageBroker, EgressBehavior>> egress = new ArrayList<>();
    private final List<Consumer<MessageBroker>> subscriptions = new ArrayList<>();
    private CodecFactory codecs = new LazyJson();

    /** A builder whose engine gets its scheduler by instance name. */
    public EngineBuilder(Function<String, Scheduler> schedulers) {
        this.schedulers = schedulers;
    }

    @Override
    public BrokerBuilder url(String url) {
        configuration.url(url);
        return this;
    }

    @Override
    public BrokerBuilder transport(Transport transport) {
        configuration.transport(transport);
        return this;
    }

    @Override
    public BrokerBuilder customize(TransportCustomizer customizer) {
        configuration.customize(customizer);
        return this;
    }

    @Override
    public BrokerBuilder option(String name, String value) {
        configuration.option(name, value);
        return this;
    }

    @Override
    public BrokerBuilder codec(CodecFactory codecs) {
        this.codecs = requireNonNull(codecs, "codecs");
        return this;
    }

    @Override
    public BrokerBuilder decorateTransport(UnaryOperator<Transport> decorator) {
        return add(decorators, decorator);
    }

    @Override
    public BrokerBuilder observer(MessagingObserver observer) {
        return add(observers, observer);
    }

    @Override
    public BrokerBuilder ingressFactory(Function<MessageBroker, IngressBehavior> factory) {
        return add(ingress, factory);
    }

    @Override
    public BrokerBuilder egressFactory(Function<MessageBroker, EgressBehavior> factory) {
        return add(egress, factory);
    }

    @Override
    public BrokerBuilder subscriptionFactory(Consumer<MessageBroker> factory) {
        return add(subscriptions, factory);
    }

    private <E> BrokerBuilder add(List<E> list, E element) {
        list.add(requireNonNull(element));
        return this;
    }

    @Override
    public Plan plan(List<? extends Need> needs) {
        Configuration.Resolved resolved = configuration.resolve();
        return Uses.plan(Faults.translating(resolved.planner()), resolved.settings(), needs);
    }

    @Override
    public MessageBroker build() {
        Configuration.Resolved resolved = configuration.resolve();
        Settings settings = resolved.settings();
        Gate<EgressBehavior> egressGate = new Gate<>(settings.chainReadyTimeout());
        Services services = wire(settings, connect(resolved), egressGate);
        Engine engine = new Engine(services);
        try {
            egressGate.open(make(egress, engine));
            List<IngressBehavior> chain = make(ingress, engine);
            subscriptions.forEach(factory -> factory.accept(engine));
            services.ingress().open(chain);
            return engine;
        } catch (RuntimeException | Error e) {
            engine.abort();
            throw e;
        }
    }

    private Transport connect(Configuration.Resolved resolved) {
        Transport transport = Faults.translating(resolved.connector());
        for (UnaryOperator<Transport> decorator : decorators) {
            transport = decorator.apply(transport);
        }
        return transport;
    }

    private Services wire(Settings settings, Transport transport, Gate<EgressBehavior> egressGate) {
        Scheduler scheduler = schedulers.apply(settings.name());
        Topology topology = new Topology(transport, settings);
        Codecs allCodecs = new Codecs(codecs, StructuredCloudEvents::toBinary);
        Validation validation = new Validation(allCodecs, scheduler, settings.sendTimeout());
        Callbacks callbacks = new Callbacks(scheduler, settings);
        Forwarder forwarder = new Forwarder(transport, topology, settings, callbacks);
        Encoder encoder = new Encoder(settings.name(), egressGate, allCodecs, scheduler);
        Postponer postponer = new Postponer(transport, forwarder, topology, scheduler);
        Observers allObservers = new Observers(observers, scheduler);
        Publisher publisher = new Publisher(
                validation, encoder, forwarder, postponer, callbacks, topology.names(), scheduler, settings);
        return new Services(
                settings,
                scheduler,
                transport,
                topology,
                allCodecs,
                validation,
                new Gate<>(settings.chainReadyTimeout()),
                publisher,
                forwarder,
                postponer,
                new Relays(transport, topology, scheduler, postponer, allObservers),
                callbacks,
                new CrashGuard(transport),
                allObservers);
    }

    private static <B> List<B> make(List<Function<MessageBroker, B>> factories, MessageBroker broker) {
        return factories.stream()
                .map(factory -> requireNonNull(factory.apply(broker), "A behaviour factory returned null."))
                .toList();
    }

    /** Loads Jackson only for a program that uses it. */
    private static final class LazyJson implements CodecFactory {
        @Override
        public <T> Codec<T> codecFor(TypeToken<T> type) {
            return JsonCodec.create().codecFor(type);
        }
    }
}
