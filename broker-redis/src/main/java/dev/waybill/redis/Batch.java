package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.waybill.spi.Confirms;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.CommandOutput;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandType;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Messages that go to Redis in one write. Its commands are Lettuce's plainest, with no future for each. */
final class Batch {
    private final Link link;
    private final List<Attempt> attempts;
    private final AtomicInteger unanswered;
    private final Consumer<List<Attempt>> whenAnswered;

    /** A message that a sender has accepted. */
    record Item(Addition addition, Confirms.Ticket ticket) {}

    /** {@code whenAnswered} is called once, on the link's thread unless the link has died. */
    Batch(Link link, List<Item> items, Consumer<List<Attempt>> whenAnswered) {
        this.link = link;
        this.whenAnswered = whenAnswered;
        this.unanswered = new AtomicInteger(items.size());
        this.attempts = new ArrayList<>(items.size());
        items.forEach(item -> attempts.add(new Attempt(item)));
    }

    void send() {
        link.send(attempts);
    }

    /** The new entry's id, or a channel's number of listeners; null if there is no such stream. */
    private static final class Answer extends CommandOutput<byte[], byte[], String> {
        Answer() {
            super(ByteArrayCodec.INSTANCE, null);
        }

        @Override
        public void set(@Nullable ByteBuffer id) {
            if (id != null) {
                byte[] text = new byte[id.remaining()];
                id.get(text);
                output = new String(text, ISO_8859_1);
            }
        }

        @Override
        public void set(long listeners) {
            output = Long.toString(listeners);
        }
    }

    /** One message's command, and what became of it. */
    final class Attempt extends Command<byte[], byte[], String> {
        final Item item;
        private @Nullable Throwable unheard;

        private Attempt(Item item) {
            super(item.addition().type(), new Answer());
            this.item = item;
        }

        @Override
        public void encode(ByteBuf out) {
            ByteBuffer wire = item.addition().wire();
            out.writeBytes(wire.array(), wire.arrayOffset(), wire.limit());
        }

        boolean isStored() {
            return unheard == null && !output.hasError() && get() != null;
        }

        /** Whether it was turned away for a reason that will pass. */
        boolean isBounced() {
            return unheard == null && output.hasError() && Faults.isPassing(getError());
        }

        void report() {
            if (isStored()) {
                item.ticket()
                        .stored(
                                getType() == CommandType.XADD
                                        ? EntryIds.position(item.addition().partition(), get())
                                        : null);
            } else {
                item.ticket().failed(failure());
            }
        }

        TransportException failure() {
            if (unheard != null) {
                return new TransportException(
                        Fault.OUTCOME_UNKNOWN,
                        "The connection to Redis at " + link.address + " ended before it answered.",
                        unheard);
            }
            return output.hasError()
                    ? Faults.ofError(link.address, getError())
                    : Faults.at(
                            link.address,
                            Fault.MISSING,
                            "no longer has the stream. It was deleted, evicted or lost in a restart.");
        }

        @Override
        public void complete() {
            end(null);
        }

        @Override
        public boolean completeExceptionally(Throwable failure) {
            end(failure);
            return true;
        }

        @Override
        public void cancel() {
            end(new CancellationException());
        }

        /** A dying connection may fail a command twice, and from two threads. */
        private void end(@Nullable Throwable failure) {
            synchronized (this) {
                if (isDone()) {
                    return;
                }
                unheard = failure;
                super.complete();
            }
            if (failure != null) {
                link.doubt();
                link.close();
            }
            if (unanswered.decrementAndGet() == 0) {
                link.heard();
                whenAnswered.accept(attempts);
            }
        }
    }
}
