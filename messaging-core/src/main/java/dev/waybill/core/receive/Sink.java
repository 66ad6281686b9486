package dev.waybill.core.receive;

import java.util.List;
import java.util.Set;

/** Where a pump puts what it receives. Called on the pump's thread; nothing here blocks. */
public interface Sink {

    /** Takes messages, each shard's in order. */
    void admit(List<Held> messages);

    /** How many messages it works on at a time. */
    int concurrency();

    /** Drops what waits from these shards, and lets their running handlers finish. */
    Eviction evict(Set<Shard> shards);
}
