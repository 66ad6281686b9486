package dev.waybill;

/** Remembers which messages a {@link Deduplication} has seen succeed. It is called from many threads, and may block. */
public interface DeduplicationStore {
    /** The last {@code capacity} successes in this process, at about 200 bytes each. They go when the process does. */
    static DeduplicationStore inMemory(int capacity) {
        return new MemoryDeduplicationStore(Rules.between("The capacity", capacity, 1, Integer.MAX_VALUE));
    }

    /** Takes the key, in one atomic step, unless it is taken or recorded. */
    Claim claim(String key) throws Exception;

    /** The answer to a claim. */
    sealed interface Claim {}

    /** Why a claim was refused. */
    enum Refused implements Claim {
        /** A copy is being handled now. */
        RUNNING,
        /** A copy has succeeded. */
        DONE
    }

    /**
     * The caller has the key until it calls one of these, however long that takes. If its process dies, the claim must
     * lapse soon after.
     */
    non-sealed interface Granted extends Claim {
        /** Records success. */
        void record() throws Exception;

        /** Lets another copy run. */
        void release() throws Exception;
    }
}
