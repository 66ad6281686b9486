package dev.waybill.servicebus;

import static java.util.Objects.requireNonNull;

import com.azure.core.amqp.exception.AmqpErrorCondition;
import dev.waybill.Window;
import dev.waybill.spi.Claims;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A group on a keyed topic. Each partition is a session, and its lock is the claim. A session for each key would cost a
 * link for each message when keys are sparse.
 *
 * <p>The owner of partition 0 also reads the native dead letters, where a message without a session id lands. Any lock
 * or link that is lost fails the whole receiver, since the usual cause is the connection that they share.
 */
final class SessionReceiver extends PollingReceiver implements Claims {
    private static final String TOKEN_SESSION = "waybill-token-";
    private static final Duration AFTER_REFUSAL = Duration.ofMillis(500);

    private final Sessions sessions;
    private final int partitions;
    private final Roster roster;
    private final Guests guests;
    private final Map<Integer, Partition> claimed = new ConcurrentHashMap<>();
    private final Map<Integer, Deadline> refused = new HashMap<>();
    private @Nullable SharedFeed deadLetters;

    SessionReceiver(
            Namespace namespace, Source source, Window window, Duration lock, Sessions sessions, int partitions) {
        super(namespace, source, window, lock);
        this.sessions = sessions;
        this.partitions = partitions;
        this.roster = new Roster(sessions, source);
        this.guests = new Guests(this, sessions, partitions);
    }

    @Override
    void attach() {
        namespace.await(Faults.Action.listen(source), roster.join());
    }

    @Override
    void tend() {
        claimed.values().forEach(partition -> partition.tenancy().tend());
        guests.tend();
        roster.tend();
    }

    @Override
    void collect(Set<Integer> paused, List<Delivery> into) {
        int host = -1;
        int owned = Math.max(1, claimed.size());
        for (Map.Entry<Integer, Partition> claim : claimed.entrySet()) {
            int number = claim.getKey();
            if (number < partitions && !paused.contains(number)) {
                host = number;
                claim.getValue().take(into);
                Feed feed = claim.getValue().tenancy().feed();
                int room = Math.max(1, MOST_UNSETTLED / owned) - feed.held();
                feed.ask(Math.min(room, Math.max(1, window.messages() / 4)), window.bytes() / owned / 4);
            }
        }
        guests.collect(paused, host, into);
        if (deadLetters != null) {
            deadLetters.collect(paused.contains(0) ? 0 : SharedReceiver.SALVAGE, window.bytes() / owned / 8, into);
        }
    }

    @Override
    public boolean isAttached() {
        long now = System.nanoTime();
        for (Partition partition : claimed.values()) {
            if (!partition.tenancy().isCertain(now)) {
                return false;
            }
        }
        return super.isAttached() && guests.areCertain(now);
    }

    @Override
    public Optional<Claims> claims() {
        return Optional.of(this);
    }

    @Override
    public int shards() {
        return partitions;
    }

    /** The subscription fixes how long a lock lasts, so polls renew by that, and {@link #isAttached} goes by it. */
    @Override
    public Set<Integer> renew(Duration ttl) {
        signal.check();
        return Set.of();
    }

    @Override
    public int members() {
        return roster.members();
    }

    @Override
    public boolean claim(int number, Duration ttl) {
        Deadline again = refused.get(number);
        if (roster.isAnothers(number) || (again != null && !again.hasPassed())) {
            return false;
        }
        tend(); // Many claims in a row take a while.
        Deadline expiry = Deadline.after(lock).share(95);
        String session = (number < partitions ? MessageFormat.PARTITION_SESSION : TOKEN_SESSION) + number;
        Optional<Sessions.Lock> granted = namespace.await(
                Faults.Action.listen(source),
                sessions.accept(source, session)
                        .onErrorComplete(failure -> Faults.is(failure, AmqpErrorCondition.SERVER_BUSY_ERROR)));
        if (granted.isEmpty()) {
            refused.put(number, Deadline.after(AFTER_REFUSAL));
            return false;
        }
        claimed.put(
                number,
                new Partition(
                        namespace,
                        new Tenancy(granted.get(), source, signal, lock, expiry),
                        number,
                        MOST_UNSETTLED / partitions + 1));
        roster.claimed(claimed.keySet());
        if (number == 0) {
            deadLetters = new SharedFeed(namespace, source.deadLetterQueue(), signal, true);
        }
        return true;
    }

    @Override
    public void unclaim(int number) {
        Deadline.after(Namespace.CLOSING).await(giveUp(shard -> shard == number));
        roster.claimed(claimed.keySet());
    }

    @Override
    public void close() {
        guests.stopAsking();
        CompletableFuture<Void> released = giveUp(shard -> true);
        Deadline deadline = Deadline.after(Namespace.CLOSING);
        deadline.share(50).await(released);
        deadline.await(CompletableFuture.allOf(released, Namespace.start(roster.leave())));
    }

    private CompletableFuture<Void> giveUp(IntPredicate numbers) {
        List<CompletableFuture<?>> endings = new ArrayList<>(guests.dismiss(numbers));
        for (int number : List.copyOf(claimed.keySet())) {
            if (numbers.test(number)) {
                endings.add(requireNonNull(claimed.remove(number)).tenancy().end());
            }
        }
        if (deadLetters != null && numbers.test(0)) {
            endings.add(deadLetters.close());
            deadLetters = null;
        }
        return CompletableFuture.allOf(endings.toArray(CompletableFuture<?>[]::new));
    }
}
