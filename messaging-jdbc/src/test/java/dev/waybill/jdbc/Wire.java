package dev.waybill.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.Header;
import dev.waybill.Position;
import dev.waybill.conformance.ForwardingTransport;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Sender;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Function;

/** Sits before real transports, to fail sends and to see what is stored. Messages are known by their bodies. */
final class Wire {
    /** The fault for a send, or null. It may block. With an unknown outcome the message is stored all the same. */
    volatile Function<String, Fault> faults = body -> null;

    /** The fault for declaring a topic, or null. */
    volatile Function<String, Fault> declarationFaults = topic -> null;

    /** Runs between a message's storing and its confirmation. */
    volatile Consumer<String> afterStoring = body -> {};

    private final Queue<String> stored = new ConcurrentLinkedQueue<>();

    List<String> stored() {
        return List.copyOf(stored);
    }

    List<String> firstCopies() {
        return stored.stream().distinct().toList();
    }

    Transport around(Transport real) {
        return new ForwardingTransport(real) {
            @Override
            public Layout declare(Destination topic, boolean create) {
                Fault fault = declarationFaults.apply(topic.name());
                if (fault != null) {
                    throw failure(fault);
                }
                return super.declare(topic, create);
            }

            @Override
            public Sender sender(Destination topic) {
                return new FaultySender(super.sender(topic));
            }
        };
    }

    private static TransportException failure(Fault fault) {
        return new TransportException(fault, "The test says " + fault + ".");
    }

    private final class FaultySender implements Sender {
        private final Sender real;

        FaultySender(Sender real) {
            this.real = real;
        }

        @Override
        public void send(Parcel parcel) {
            String body = parcel.body() == null ? "" : new String(parcel.body(), UTF_8);
            Fault fault = faults.apply(body);
            if (fault == null || fault == Fault.OUTCOME_UNKNOWN) {
                real.send(new Watched(parcel, body, fault));
            } else {
                parcel.failed(failure(fault));
            }
        }

        @Override
        public boolean isBroken() {
            return real.isBroken();
        }

        @Override
        public void close() {
            real.close();
        }
    }

    private final class Watched implements Parcel {
        private final Parcel real;
        private final String text;
        private final Fault fault;

        Watched(Parcel real, String text, Fault fault) {
            this.real = real;
            this.text = text;
            this.fault = fault;
        }

        @Override
        public void stored(Position position) {
            stored.add(text);
            afterStoring.accept(text);
            if (fault == null) {
                real.stored(position);
            } else {
                real.failed(failure(fault));
            }
        }

        @Override
        public void failed(TransportException why) {
            real.failed(why);
        }

        @Override
        public int partition() {
            return real.partition();
        }

        @Override
        public boolean allowsNoSubscribers() {
            return real.allowsNoSubscribers();
        }

        @Override
        public byte[] key() {
            return real.key();
        }

        @Override
        public byte[] body() {
            return real.body();
        }

        @Override
        public List<Header> headers() {
            return real.headers();
        }
    }
}
