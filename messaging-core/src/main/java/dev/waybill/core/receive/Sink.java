package dev.waybill.core.receive;

import dev.waybill.core.runtime.Deadline;
import java.util.List;
import java.util.Set;

/** Where a pump puts what it receives. Called on the pump's thread. */
public interface Sink {

    /** Takes messages, each shard's in order, without blocking. */
    void admit(List<Held> messages);

    /**
     * Drops what waits from these shards, and blocks while their handlers finish. Those that outlast the deadline are
     * interrupted, and finish nothing.
     */
    void evict(Set<Shard> shards, Deadline deadline);
}
