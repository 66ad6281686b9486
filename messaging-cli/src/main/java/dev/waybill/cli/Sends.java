package dev.waybill.cli;

import static java.util.Objects.requireNonNull;

import dev.waybill.EncodedMessage;
import dev.waybill.MessageBroker;
import dev.waybill.PublishAllException;
import java.io.IOException;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sends an input's messages as they are read, in runs of {@code forwardAll}, which sends nothing of a key after a
 * failure. A run keeps its receipts until it ends, so it is bounded, and waits for the last, so it is long.
 */
final class Sends {
    private static final int RUN = 32_768;

    private final Input input;
    private final Function<Input.Item, EncodedMessage> encode;
    private final AtomicLong sent = new AtomicLong();
    private final long[] lines = new long[RUN];
    private boolean exhausted;

    Sends(Input input, Function<Input.Item, EncodedMessage> encode) {
        this.input = input;
        this.encode = encode;
    }

    /** How many have been handed to the broker. Any thread. */
    long sent() {
        return sent.get();
    }

    /** Blocks until the broker holds them all, or else says where it stopped and how many it holds. */
    long sendTo(MessageBroker broker) {
        long stored = 0;
        try {
            while (!exhausted) {
                stored += broker.forwardAll(Run::new).size();
            }
            return stored;
        } catch (PublishAllException e) {
            throw explain(e, stored + e.stored().size());
        }
    }

    private Failure explain(PublishAllException run, long stored) {
        int first = run.failed().firstKey();
        Failure failure = Failure.of(requireNonNull(run.failed().get(first)));
        if (!input.hasLines()) {
            return failure.exit() == Exit.BAD_INPUT ? failure.at("The message") : failure;
        }
        StringBuilder advice = new StringBuilder(Screen.count(stored, "message"))
                .append(stored == 1 ? " was published" : " were published");
        if (!run.stored().tailMap(first).isEmpty()) {
            advice.append(", some from as far as line ")
                    .append(lines[run.stored().lastKey()]);
        }
        advice.append(stored == 0 ? "." : ". To go on, add --from-line " + lines[first] + ".");
        return failure.at("Line " + lines[first]).advising(advice.toString());
    }

    /** What it throws becomes the failure of the message at that index. */
    private final class Run implements Iterator<EncodedMessage> {
        private int index;
        private Input.@Nullable Item item;

        @Override
        public boolean hasNext() {
            if (item == null && index < RUN && !exhausted) {
                item = read();
                exhausted = item == null;
            }
            return item != null;
        }

        private Input.@Nullable Item read() {
            try {
                Input.Item next = input.next();
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                return next;
            } catch (IOException | InterruptedException e) {
                throw Failure.of(e);
            } finally {
                lines[index] = input.line();
            }
        }

        @Override
        public EncodedMessage next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            EncodedMessage message = encode.apply(requireNonNull(item));
            item = null;
            index++;
            sent.lazySet(sent.get() + 1);
            return message;
        }
    }
}
