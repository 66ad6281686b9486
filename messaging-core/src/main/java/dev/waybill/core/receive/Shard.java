package dev.waybill.core.receive;

import dev.waybill.spi.Destination;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One spell of owning a partition. Owning it again makes a new shard, so nothing that is left of an earlier spell is
 * ever acknowledged.
 */
public final class Shard {
    private final Ledger ledger;
    private final Destination topic;

    private final Map<Held, CompletableFuture<Boolean>> commits = new ConcurrentHashMap<>();
    private volatile boolean over;

    // Guarded by the ledger.
    int messages;
    int resting;
    long bytes;
    boolean full;
    boolean leaving;
    boolean owned = true;

    Shard(Ledger ledger, Destination topic) {
        this.ledger = ledger;
        this.topic = topic;
    }

    /** The topic that it is part of. */
    public Destination topic() {
        return topic;
    }

    /** Whether this instance is known to own it still. No handler starts while that is in doubt. */
    public boolean isSurelyOwned() {
        return ledger.isCertain();
    }

    Ledger ledger() {
        return ledger;
    }

    CompletableFuture<Boolean> awaitCommit(Held held) {
        CompletableFuture<Boolean> commit = new CompletableFuture<>();
        commits.put(held, commit);
        if (over) {
            commit.complete(false);
        }
        return commit;
    }

    void committed(Held held) {
        Optional.ofNullable(commits.remove(held)).ifPresent(commit -> commit.complete(true));
    }

    /** Nothing more of it will be committed. */
    void end() {
        over = true;
        commits.values().forEach(commit -> commit.complete(false));
    }
}
