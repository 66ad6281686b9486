package dev.waybill;

import java.util.Iterator;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * A subscription that its caller reads, each partition in order. One thread reads it, and any may close it.
 *
 * <p>A message is settled when the caller asks for the next, unless the pull
 * {@linkplain PullOptions#settlingExplicitly() settles explicitly}. So leaving a loop early, by {@code break} or by an
 * exception, hands the last message back. Behaviours wrap the time until it is settled, on a thread of Waybill's.
 *
 * @param <M> the kind of message
 */
public interface Pull<M> extends Iterator<M>, AutoCloseable {
    /**
     * Blocks until there is a message. Returns false once this or the broker is closed, or after the idle timeout.
     *
     * @throws MessagingException whatever {@link MessageBroker#subscribe} would have thrown; if the thread is
     *     interrupted; or if the caller holds as many unsettled messages as the high-water mark, or as fill a
     *     partition's share of the window's bytes
     */
    @Override
    boolean hasNext();

    /** The next message. It blocks and fails as {@link #hasNext()} does. */
    @Override
    M next();

    /** Settles every message that has been returned. The broker is told soon, and by {@link #close()} at the latest. */
    void settle();

    /**
     * Fails a message that has been returned and not settled, as a handler that throws {@code cause} would. No more of
     * its key are returned until it has come again, or has been given up on.
     */
    void fail(M message, Throwable cause);

    /** Whether only {@link #settle()} settles. */
    boolean settlesExplicitly();

    /**
     * The messages as a sequential stream, which closes this when it is closed. Unless the pull settles explicitly,
     * each is settled once the pipeline has taken it, so do the work in the pipeline and not after collecting.
     */
    default Stream<M> stream() {
        return StreamSupport.stream(new PullSpliterator<>(this), false).onClose(this::close);
    }

    /** Hands back whatever is not settled, and blocks as {@link Subscription#close()} does. It may be repeated. */
    @Override
    void close();
}
