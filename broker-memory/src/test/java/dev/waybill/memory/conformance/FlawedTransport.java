package dev.waybill.memory.conformance;

import dev.waybill.Capability;
import dev.waybill.StartAt;
import dev.waybill.conformance.ForwardingReceiver;
import dev.waybill.conformance.ForwardingTransport;
import dev.waybill.spi.Catalog;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.Seeker;
import dev.waybill.spi.Sender;
import dev.waybill.spi.Transport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** A sound transport with one flaw added. */
final class FlawedTransport extends ForwardingTransport {
    private final Flaw flaw;
    private final AtomicInteger sends = new AtomicInteger();

    FlawedTransport(Transport real, Flaw flaw) {
        super(real);
        this.flaw = flaw;
    }

    @Override
    public Set<Capability> capabilities() {
        return flaw == Flaw.IGNORED_DUE ? Set.of(Capability.NATIVE_DELAY) : super.capabilities();
    }

    @Override
    public <C> Optional<C> unwrap(Class<C> type) {
        if (type != Catalog.class && type != Seeker.class) {
            return super.unwrap(type);
        }
        return Optional.of(type.cast(new FlawedCatalog(
                super.unwrap(Catalog.class).orElseThrow(),
                super.unwrap(Seeker.class).orElseThrow(),
                flaw)));
    }

    @Override
    public Layout declare(Destination topic, boolean create) {
        Layout real = super.declare(topic, create);
        return new Layout(
                flaw == Flaw.FORGOTTEN_KEYING ? Layout.Keying.ADOPTED : real.keying(),
                real.partitions(),
                real.maxMessageBytes()
                        - (flaw == Flaw.CRAMPED_LETTERS && topic.kind() == Kind.DEAD_LETTERS ? 16 << 10 : 0));
    }

    @Override
    public void declareGroup(Destination topic, String group, StartAt start, boolean create) {
        super.declareGroup(topic, group, flaw == Flaw.LATE_START ? StartAt.latest() : start, create);
    }

    @Override
    public Sender sender(Destination topic) {
        Sender real = super.sender(topic);
        return new Sender() {
            @Override
            public void send(Parcel parcel) {
                boolean dropped = (flaw == Flaw.DROPPED_SEND && sends.incrementAndGet() % 100 == 0)
                        || (flaw == Flaw.DROPPED_LETTER && topic.kind() == Kind.DEAD_LETTERS)
                        || (flaw == Flaw.DROPPED_REDELIVERY && topic.kind() == Kind.REDELIVERIES);
                if (!dropped) {
                    real.send(parcel);
                }
                if (dropped || flaw == Flaw.DOUBLE_REPORT) {
                    parcel.stored(null);
                }
            }

            @Override
            public void close() {
                real.close();
            }
        };
    }

    @Override
    public Receiver receiver(ReceiverSpec spec, Ownership ownership) {
        return new FlawedReceiver(super.receiver(
                flaw == Flaw.UNSHARED_GROUP ? new ReceiverSpec(spec.topic(), null, spec.start(), spec.window()) : spec,
                flaw == Flaw.NO_DRAINING ? new Abrupt(ownership) : ownership));
    }

    private final class FlawedReceiver extends ForwardingReceiver {
        private final Receiver real;
        private final List<Delivery> received = new ArrayList<>();

        FlawedReceiver(Receiver real) {
            super(real);
            this.real = real;
        }

        @Override
        public List<Delivery> poll(Set<Integer> paused, Duration maxWait) {
            List<Delivery> batch = new ArrayList<>(real.poll(flaw == Flaw.IGNORED_PAUSE ? Set.of() : paused, maxWait));
            switch (flaw) {
                case EARLY_ACK -> real.ack(batch);
                case CUMULATIVE_ACK -> received.addAll(batch);
                case REORDERING -> Collections.reverse(batch);
                default -> {}
            }
            return batch;
        }

        @Override
        public void ack(List<Delivery> done) {
            switch (flaw) {
                case CUMULATIVE_ACK ->
                    done.forEach(last -> real.ack(received.subList(0, received.indexOf(last) + 1).stream()
                            .filter(delivery -> delivery.shard() == last.shard())
                            .toList()));
                case FORGOTTEN_ACK -> {}
                default -> real.ack(done);
            }
        }

        @Override
        public void commit(List<Delivery> done, Map<Destination, List<Parcel>> sends) {
            real.commit(flaw == Flaw.HALF_COMMIT ? List.of() : done, sends);
        }
    }

    private record Abrupt(Ownership engine) implements Ownership {
        @Override
        public void assigned(Set<Integer> shards) {
            engine.assigned(shards);
        }

        @Override
        public void revoking(Set<Integer> shards, Duration patience) {
            engine.lost(shards);
        }

        @Override
        public void lost(Set<Integer> shards) {
            engine.lost(shards);
        }

        @Override
        public void trimmed(String detail) {
            engine.trimmed(detail);
        }
    }
}
