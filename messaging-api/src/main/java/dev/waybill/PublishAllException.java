package dev.waybill;

import java.util.Collections;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Part of a {@code publishAll} failed. Payloads are numbered from 0; one that is neither stored nor failed was never
 * tried. The cause is the first failure.
 */
public final class PublishAllException extends MessagingException {
    private final transient SortedMap<Integer, Receipt> stored;
    private final transient SortedMap<Integer, Throwable> failed;

    /** An outcome with at least one failure. */
    public PublishAllException(String topic, SortedMap<Integer, Receipt> stored, SortedMap<Integer, Throwable> failed) {
        super(
                "Publishing to %s stopped with %d stored and %d failed. The first failure, at index %d: %s"
                        .formatted(
                                topic, stored.size(), failed.size(), failed.firstKey(), failed.get(failed.firstKey())),
                failed.get(failed.firstKey()));
        this.stored = Collections.unmodifiableSortedMap(new TreeMap<>(stored));
        this.failed = Collections.unmodifiableSortedMap(new TreeMap<>(failed));
    }

    /** The payloads that the broker holds, by index. */
    public SortedMap<Integer, Receipt> stored() {
        return stored;
    }

    /** The payloads that failed, by index. A {@link PublishException} may leave the outcome open. */
    public SortedMap<Integer, Throwable> failed() {
        return failed;
    }
}
