package dev.waybill.core.receive;

import static java.util.Objects.requireNonNull;

import dev.waybill.spi.Claims;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Takes this instance's share of a group's partitions, by lease, with no leader.
 *
 * <p>Each of n members is owed p / n partitions. The remainder is settled by tokens, which are the claims numbered from
 * p: a member that holds one is owed one partition more. So counting the members is all that a broker has to do, and
 * the shares never differ by more than one.
 */
final class Balancer {
    static final Duration LOOK = Duration.ofMillis(300);
    static final Duration TTL = Duration.ofSeconds(10);

    private static final long RENEW_NANOS = TTL.toNanos() / 5;

    /** A lease is trusted for less than its length, since two clocks measure it. */
    private static final long TRUST_NANOS = TTL.toNanos() / 10 * 9;

    /** After the group has changed, a token may come free for as long as a dead member's lease lasts. */
    private static final long UNSETTLED_NANOS = 2 * TTL.toNanos();

    private static final int NONE = -1;

    private final Claims claims;
    private final Owner owner;
    private final Map<Integer, Future<?>> leaving = new HashMap<>();
    private int token = NONE;
    private int members;
    private long nextRenewal;
    private long nextLook;
    private long settledAt;
    private volatile long trustedUntil;

    /** What ownership means to the rest of the engine. */
    interface Owner {
        Set<Integer> owned();

        void assigned(Set<Integer> shards);

        /** Starts letting a shard's handlers finish, and returns when they will have. */
        Future<?> leave(int shard);

        /** Settles what the shards have finished, and forgets them. */
        void left(Set<Integer> shards);

        /** Cuts off their handlers, and calls {@link Balancer#forget}. */
        void lost(Set<Integer> numbers);
    }

    Balancer(Claims claims, Owner owner, long nanoTime) {
        this.claims = claims;
        this.owner = owner;
        nextRenewal = nanoTime;
        nextLook = nanoTime;
        trustedUntil = nanoTime;
    }

    /** Whether the leases are sure to hold at that time. Any thread. */
    boolean isTrusted(long nanoTime) {
        return trustedUntil - nanoTime > 0;
    }

    /** Does whatever is due. Called between polls. */
    void tick(long now) {
        if (now - nextRenewal >= 0) {
            Set<Integer> lapsed = claims.renew(TTL);
            if (!lapsed.isEmpty()) {
                owner.lost(lapsed);
            }
            trustedUntil = now + TRUST_NANOS;
            nextRenewal = now + RENEW_NANOS;
        }
        if (now - nextLook >= 0) {
            nextLook = now + LOOK.toNanos();
            adjust(share(now));
        }
        if (!leaving.isEmpty()) {
            releaseDrained();
        }
    }

    /** Forgets claims that the receiver no longer has. */
    void forget(Set<Integer> numbers, long now) {
        token = numbers.contains(token) ? NONE : token;
        settledAt = now + UNSETTLED_NANOS;
        leaving.keySet().removeAll(numbers);
    }

    private int share(long now) {
        int counted = Math.max(1, claims.members());
        if (counted != members) {
            members = counted;
            settledAt = now + UNSETTLED_NANOS;
        }
        int shards = claims.shards();
        int tokensEnd = shards + shards % members;
        if (token >= tokensEnd) {
            claims.unclaim(token);
            token = NONE;
        }
        boolean overdue = now - settledAt > UNSETTLED_NANOS; // In case a change went unseen.
        if (token == NONE && (settledAt - now > 0 || overdue)) {
            token = IntStream.range(shards, tokensEnd)
                    .filter(number -> claims.claim(number, TTL))
                    .findFirst()
                    .orElse(NONE);
            settledAt = overdue ? now : settledAt;
        }
        return shards / members + (token == NONE ? 0 : 1);
    }

    private void adjust(int share) {
        Set<Integer> owned = owner.owned();
        List<Integer> kept = owned.stream()
                .filter(shard -> !leaving.containsKey(shard))
                .sorted()
                .toList();
        kept.stream().skip(share).forEach(shard -> leaving.put(shard, owner.leave(shard)));
        Set<Integer> gained = new HashSet<>();
        for (int shard = 0; shard < claims.shards() && kept.size() + gained.size() < share; shard++) {
            if (!owned.contains(shard) && claims.claim(shard, TTL)) {
                gained.add(shard);
            }
        }
        owner.assigned(gained);
    }

    /** The leases are renewed while handlers finish, so those may take as long as they need. */
    private void releaseDrained() {
        Set<Integer> drained = leaving.keySet().stream()
                .filter(shard -> requireNonNull(leaving.get(shard)).isDone())
                .collect(Collectors.toSet());
        if (!drained.isEmpty()) {
            leaving.keySet().removeAll(drained);
            owner.left(drained);
            drained.forEach(claims::unclaim);
        }
    }
}
