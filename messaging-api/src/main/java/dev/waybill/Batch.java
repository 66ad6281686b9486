package dev.waybill;

import java.util.Iterator;
import java.util.List;

/**
 * Messages that are handled together, in the order received. A key's messages are in publish order, and no other batch
 * has any of that key meanwhile.
 *
 * @param <T> the payload type
 */
public interface Batch<T> extends Iterable<Message<T>> {
    /** The messages, of which there is at least one. Each is decoded and valid, or else a tombstone. */
    List<Message<T>> messages();

    /** Their payloads. */
    default List<T> payloads() {
        return messages().stream().map(Message::payload).toList();
    }

    /** How many messages there are. */
    default int size() {
        return messages().size();
    }

    @Override
    default Iterator<Message<T>> iterator() {
        return messages().iterator();
    }

    /**
     * Has one of its messages settled even if the handler goes on to throw. Any thread, until the handler returns. Do
     * not mark work that such a failure would roll back, unless a behaviour has
     * {@linkplain IngressBehavior.Chain#allOrNothing said so}.
     */
    void markDone(Message<?> message);
}
