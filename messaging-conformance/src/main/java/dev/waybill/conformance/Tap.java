package dev.waybill.conformance;

import static java.util.Objects.requireNonNull;

import dev.waybill.StartAt;
import dev.waybill.Topic;
import dev.waybill.conformance.Call.Op;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.Sender;
import dev.waybill.spi.Strikes;
import dev.waybill.spi.Transactions;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Sits between one instance's engine and its transport, to watch, to inject faults and to check the port's rules. */
final class Tap {
    private final Consumer<String> breaches;
    private final Outflow outflow;
    private final List<Sabotage> sabotages = new CopyOnWriteArrayList<>();
    private final Map<String, Intake> intakes = new ConcurrentHashMap<>();
    private final Map<String, Declared> declared = new ConcurrentHashMap<>();
    private final Set<String> groups = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Transport transport;
    private volatile boolean crashed;

    record Declared(Destination destination, Layout layout) {}

    Tap(Consumer<String> breaches) {
        this.breaches = breaches;
        this.outflow = new Outflow(breaches);
    }

    Transport around(Transport real) {
        transport = real;
        return new Tapped(real);
    }

    /** The transport itself, past the engine and the tap. */
    Transport transport() {
        return requireNonNull(transport);
    }

    Outflow outflow() {
        return outflow;
    }

    Intake intake(Topic<?> topic) {
        return intake(topic.name());
    }

    private Intake intake(String topic) {
        return intakes.computeIfAbsent(topic, name -> new Intake());
    }

    /** What the transport was asked and said about a topic that this instance has used. */
    Declared declared(Topic<?> topic) {
        return requireNonNull(declared.get(topic.name()));
    }

    Set<String> declaredTopics() {
        return Set.copyOf(declared.keySet());
    }

    Set<String> declaredGroups() {
        return Set.copyOf(groups);
    }

    Sabotage fail(Fault fault, Predicate<Call> target) {
        return fail(fault, Integer.MAX_VALUE, target);
    }

    Sabotage fail(Fault fault, int times, Predicate<Call> target) {
        Sabotage sabotage = new Sabotage(fault, times, target);
        sabotages.add(sabotage);
        return sabotage;
    }

    /** From now on nothing gets through, and each receiver is dropped at its next poll with nothing more settled. */
    void crash() {
        crashed = true;
    }

    /** Ends every sabotage and stall. A crash is for good. */
    void relent() {
        sabotages.forEach(Sabotage::end);
        outflow.release();
    }

    Optional<TransportException> faultFor(Call call) {
        if (crashed) {
            return Optional.of(Sabotage.failure(Fault.UNAVAILABLE));
        }
        return sabotages.stream()
                .flatMap(sabotage -> sabotage.strike(call).stream())
                .findFirst();
    }

    void check(Call call) {
        Optional<TransportException> fault = faultFor(call);
        if (fault.isPresent()) {
            throw fault.get();
        }
    }

    private final class Tapped extends ForwardingTransport {
        Tapped(Transport real) {
            super(real);
        }

        @Override
        public Layout declare(Destination topic, boolean create) {
            check(new Call(Op.DECLARE, topic));
            Layout layout = super.declare(topic, create);
            declared.put(topic.name(), new Declared(topic, layout));
            return layout;
        }

        @Override
        public void declareGroup(Destination topic, String group, StartAt start, boolean create) {
            check(new Call(Op.DECLARE, topic));
            super.declareGroup(topic, group, start, create);
            groups.add(group);
        }

        @Override
        public Sender sender(Destination topic) {
            return outflow.watch(super.sender(topic), topic, Tap.this::faultFor);
        }

        @Override
        public Receiver receiver(ReceiverSpec spec, Ownership ownership) {
            check(new Call(Op.OPEN, spec.topic()));
            Intake intake = intake(spec.topic().name());
            Shards shards = new Shards(ownership, intake, breaches);
            return new TappedReceiver(super.receiver(spec, shards), spec.topic(), Tap.this, shards, intake);
        }

        @Override
        public void ping() {
            check(new Call(Op.PING, null));
            super.ping();
        }

        @Override
        public <C> Optional<C> unwrap(Class<C> type) {
            return super.unwrap(type).map(real -> {
                if (type == Strikes.class) {
                    return type.cast(new TappedStrikes((Strikes) real));
                }
                return type == Transactions.class ? type.cast(new TappedTransactions((Transactions) real)) : real;
            });
        }
    }

    private final class TappedTransactions implements Transactions {
        private final Transactions real;

        TappedTransactions(Transactions real) {
            this.real = real;
        }

        @Override
        public void prepare() {
            real.prepare();
        }

        @Override
        public void commit(Map<Destination, List<Parcel>> sends) {
            check(new Call(Op.COMMIT, null));
            real.commit(sends);
        }
    }

    /** A dead process clears no strike. */
    private final class TappedStrikes implements Strikes {
        private final Strikes real;

        TappedStrikes(Strikes real) {
            this.real = real;
        }

        @Override
        public int strikes(String name) {
            return reach().strikes(name);
        }

        @Override
        public void addStrike(String name) {
            reach().addStrike(name);
        }

        @Override
        public void clearStrikes(String name) {
            reach().clearStrikes(name);
        }

        private Strikes reach() {
            check(new Call(Op.STRIKE, null));
            return real;
        }
    }
}
