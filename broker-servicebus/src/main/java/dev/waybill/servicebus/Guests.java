package dev.waybill.servicebus;

import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The sessions that are not partitions, because other producers chose their ids. Every member takes some as they come,
 * and passes their messages off as those of a partition that it owns. Confined to its receiver's thread.
 */
final class Guests {
    private static final int MOST = 64;
    private static final int AHEAD = 16;
    private static final int MOST_HELD = 64;

    /** A session is given up when it has been quiet this long, and is asked for no more once it has had its turn. */
    private static final Duration QUIET = Duration.ofMillis(500);

    private static final Duration TURN = Duration.ofSeconds(10);

    /** After coming upon a partition between two owners, which is offered again and again until it has one. */
    private static final Duration STAND_BACK = Duration.ofSeconds(2);

    private final PollingReceiver receiver;
    private final Sessions sessions;
    private final int partitions;
    private final List<Guest> present = new CopyOnWriteArrayList<>();
    private Sessions.@Nullable Request request;
    private Deadline nextRequest = Deadline.after(Duration.ZERO);

    private record Guest(Tenancy tenancy, int shard, Deadline turn) {}

    Guests(PollingReceiver receiver, Sessions sessions, int partitions) {
        this.receiver = receiver;
        this.sessions = sessions;
        this.partitions = partitions;
    }

    /** Any thread. */
    boolean areCertain(long nanoTime) {
        return present.isEmpty()
                || present.stream().allMatch(guest -> guest.tenancy().isCertain(nanoTime));
    }

    void tend() {
        present.forEach(guest -> guest.tenancy().tend());
    }

    /** Newcomers join {@code host}, which is negative if no partition could take them. */
    void collect(Set<Integer> paused, int host, List<Delivery> into) {
        admit(host);
        for (Guest guest : List.copyOf(present)) {
            Feed feed = guest.tenancy().feed();
            boolean over = guest.turn().hasPassed();
            if (!over && !paused.contains(guest.shard())) {
                feed.take(Integer.MAX_VALUE, guest.shard(), 0, into);
                feed.ask(Math.min(AHEAD, MOST_HELD - feed.held()), receiver.window.bytes() / MOST);
            }
            if (feed.held() == 0 && (over || feed.quiet().compareTo(QUIET) > 0)) {
                present.remove(guest);
                var unused = guest.tenancy().end();
            }
        }
    }

    private void admit(int host) {
        Sessions.Request asked = request;
        if (asked != null && asked.outcome().isDone()) {
            request = null;
            try {
                admit(asked.outcome().join(), host);
            } catch (CompletionException e) { // What ails the subscription shows on its partitions' links too.
                nextRequest = Deadline.after(STAND_BACK);
            }
        }
        if (request == null && host >= 0 && present.size() < MOST && nextRequest.hasPassed()) {
            request = sessions.next(receiver.source);
            var unused = request.outcome().thenRun(receiver.signal::ring);
        }
    }

    private void admit(Sessions.Lock lock, int host) {
        int partition = MessageFormat.partition(lock.client().getSessionId());
        if (host < 0 || (partition >= 0 && partition < partitions)) {
            nextRequest = Deadline.after(STAND_BACK);
            var unused = lock.release();
        } else {
            // Nobody knows just when the lock was granted.
            Deadline expiry = Deadline.after(receiver.lock).share(50);
            present.add(new Guest(
                    new Tenancy(lock, receiver.source, receiver.signal, receiver.lock, expiry),
                    host,
                    Deadline.after(TURN)));
        }
    }

    /** Gives up the guests of those shards. */
    List<CompletableFuture<Boolean>> dismiss(IntPredicate shards) {
        List<Guest> leaving =
                present.stream().filter(guest -> shards.test(guest.shard())).toList();
        present.removeAll(leaving);
        return leaving.stream().map(guest -> guest.tenancy().end()).toList();
    }

    void stopAsking() {
        if (request != null) {
            request.disown();
            request = null;
        }
    }
}
