package dev.waybill.spi;

import java.time.Duration;
import java.util.Set;

/** How a receiver tells the engine which shards it owns. Called only from inside its poll. */
public interface Ownership {

    /** The receiver now owns these as well. */
    void assigned(Set<Integer> shards);

    /**
     * The receiver is about to give these up, and no other may have them before this returns. It blocks while their
     * running handlers finish, then calls {@link Receiver#ack} and {@link Receiver#flush}. The current poll must return
     * no message of theirs.
     *
     * @param patience how long the broker lets it wait, after which the handlers are interrupted
     */
    void revoking(Set<Integer> shards, Duration patience);

    /** Another receiver may own these already. Returns at once; none of theirs is acknowledged. */
    void lost(Set<Integer> shards);

    /**
     * The broker's retention removed messages that the receiver had not reached.
     *
     * @param detail which, in a sentence
     */
    void trimmed(String detail);
}
