package dev.waybill.core.dispatch;

import dev.waybill.core.receive.Shard;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

/** Has each job acknowledged after the last of its key, where lanes do not see to that. Guarded by the dispatcher. */
final class KeyChains {
    private static final int FEW = 64;

    private final Map<Key, Job> last = new HashMap<>();
    private int sweepAt = FEW;

    private record Key(Shard shard, String key) {}

    void add(Job job, String key) {
        Job earlier = last.put(new Key(job.held().shard(), key), job);
        if (earlier != null) {
            job.follow(earlier);
        }
        if (last.size() >= sweepAt) {
            remove(Job::isAcknowledged);
        }
    }

    void remove(Predicate<Job> gone) {
        last.values().removeIf(gone);
        sweepAt = Math.max(FEW, 2 * last.size());
    }
}
