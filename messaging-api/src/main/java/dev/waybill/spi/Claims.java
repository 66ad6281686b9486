package dev.waybill.spi;

import java.time.Duration;
import java.util.Set;

/**
 * Leases on partitions, for a broker that does not share them out itself. The engine balances, renews and fences; the
 * adapter only keeps the locks. Called on the receiver's thread, between polls, and each call takes a round trip or a
 * few.
 *
 * <p>The engine does the part of {@link Ownership#assigned} and {@link Ownership#revoking} itself. A receiver that
 * finds a claim gone while it polls forgets it, and calls {@link Ownership#lost}. It may also revoke and assign a
 * partition that it keeps, to start reading it afresh. Closing the receiver gives up its membership and its claims at
 * once.
 */
public interface Claims {

    /** How many partitions there are. Higher numbers can be claimed too, and hold no messages. */
    int shards();

    /**
     * Makes this receiver a member of its group, and extends the membership and every claim to {@code ttl} from now. If
     * the process dies they end within that time, and a few seconds more.
     *
     * @return the claims that had lapsed or gone to another, which the receiver has now forgotten
     */
    Set<Integer> renew(Duration ttl);

    /** How many members the group has now, this one included. It is asked a few times a second. */
    int members();

    /**
     * Takes a number if no member has it. Later polls yield that partition's unacknowledged messages, oldest first; a
     * takeover that needs time goes on during those polls.
     */
    boolean claim(int number, Duration ttl);

    /** Hands back what is unacknowledged and gives the number up. The engine has flushed. */
    void unclaim(int number);
}
