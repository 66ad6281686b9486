package dev.waybill.conformance;

import dev.waybill.Compression;
import dev.waybill.Header;
import dev.waybill.Position;
import dev.waybill.conformance.Call.Op;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Sender;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The sending side of a {@link Tap}: counts what is unreported, and can stall sends as a slow link would. */
final class Outflow {
    private final Consumer<String> breaches;
    private final AtomicInteger unreported = new AtomicInteger();
    private final AtomicLong unreportedBytes = new AtomicLong();
    private final Queue<Stalled> stalled = new ArrayDeque<>();
    private Predicate<Call> stalling = call -> false;

    private record Stalled(Sender sender, Parcel parcel) {}

    Outflow(Consumer<String> breaches) {
        this.breaches = breaches;
    }

    int unreported() {
        return unreported.get();
    }

    long unreportedBytes() {
        return unreportedBytes.get();
    }

    /** Keeps matching sends from the broker, until {@link #release} or {@link #failStalled}. */
    synchronized void stall(Predicate<Call> target) {
        stalling = target;
    }

    synchronized int stalled() {
        return stalled.size();
    }

    synchronized void release() {
        endStall(send -> send.sender().send(send.parcel()));
    }

    synchronized void failStalled(Fault fault) {
        endStall(send -> send.parcel().failed(Sabotage.failure(fault)));
    }

    private void endStall(Consumer<Stalled> fate) {
        while (!stalled.isEmpty()) {
            fate.accept(stalled.remove());
        }
        stalling = call -> false;
    }

    private synchronized boolean stalls(Call call, Stalled send) {
        return stalling.test(call) && stalled.add(send);
    }

    Sender watch(Sender real, Destination topic, Function<Call, Optional<TransportException>> faults) {
        return new Sender() {
            @Override
            public void send(Parcel original) {
                Parcel parcel = new Counted(original);
                Call call = new Call(Op.SEND, topic, Call.idOf(parcel));
                Optional<TransportException> fault = faults.apply(call);
                if (fault.isPresent()) {
                    parcel.failed(fault.get());
                } else if (!stalls(call, new Stalled(real, parcel))) {
                    real.send(parcel);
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
        };
    }

    private final class Counted implements Parcel {
        private final Parcel parcel;
        private final int size;
        private final AtomicBoolean reported = new AtomicBoolean();

        Counted(Parcel parcel) {
            this.parcel = parcel;
            this.size = parcel.size();
            unreported.incrementAndGet();
            unreportedBytes.addAndGet(size);
        }

        @Override
        public byte @Nullable [] key() {
            return parcel.key();
        }

        @Override
        public byte @Nullable [] body() {
            return parcel.body();
        }

        @Override
        public List<Header> headers() {
            return parcel.headers();
        }

        @Override
        public int partition() {
            return parcel.partition();
        }

        @Override
        public boolean allowsNoSubscribers() {
            return parcel.allowsNoSubscribers();
        }

        @Override
        public @Nullable Instant due() {
            return parcel.due();
        }

        @Override
        public @Nullable Compression compression() {
            return parcel.compression();
        }

        @Override
        public void stored(@Nullable Position position) {
            report(() -> parcel.stored(position));
        }

        @Override
        public void failed(TransportException why) {
            report(() -> parcel.failed(why));
        }

        private void report(Runnable outcome) {
            if (reported.getAndSet(true)) {
                breaches.accept("a parcel's outcome was reported twice");
                return;
            }
            unreported.decrementAndGet();
            unreportedBytes.addAndGet(-size);
            outcome.run();
        }
    }
}
