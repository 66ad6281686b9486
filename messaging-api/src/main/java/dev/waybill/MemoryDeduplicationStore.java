package dev.waybill;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;

final class MemoryDeduplicationStore implements DeduplicationStore {
    private final int capacity;
    private final Set<String> running = new HashSet<>();
    private final Set<String> done = new LinkedHashSet<>();

    MemoryDeduplicationStore(int capacity) {
        this.capacity = capacity;
    }

    @Override
    public synchronized Claim claim(String key) {
        if (done.contains(key)) {
            return Refused.DONE;
        }
        if (!running.add(key)) {
            return Refused.RUNNING;
        }
        return new Granted() {
            @Override
            public void record() {
                end(key, true);
            }

            @Override
            public void release() {
                end(key, false);
            }
        };
    }

    private synchronized void end(String key, boolean succeeded) {
        running.remove(key);
        if (succeeded && done.add(key) && done.size() > capacity) {
            done.remove(done.iterator().next());
        }
    }
}
