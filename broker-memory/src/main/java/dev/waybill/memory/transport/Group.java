package dev.waybill.memory.transport;

import dev.waybill.StartAt;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * A group's progress through one topic, and which member has which partition. A partition moves only once its owner has
 * let go of it. Guarded by the topic.
 */
final class Group {
    private final List<Progress> progress;
    private final List<MemoryReceiver> members = new ArrayList<>();
    private final Map<Integer, MemoryReceiver> owners = new HashMap<>();
    private final Map<Integer, MemoryReceiver> plan = new TreeMap<>();

    Group(List<Log> logs, StartAt start) {
        progress = logs.stream()
                .map(log -> new Progress(log.offsetOf(start)))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    Progress progress(int partition) {
        return progress.get(partition);
    }

    int members() {
        return members.size();
    }

    void move(int partition, long offset) {
        progress.set(partition, new Progress(offset));
    }

    void wakeAll() {
        members.forEach(MemoryReceiver::rebalance);
    }

    void join(MemoryReceiver member) {
        members.add(member);
        balance();
    }

    void leave(MemoryReceiver member) {
        members.remove(member);
        owners.values().removeIf(member::equals);
        plan.values().removeIf(member::equals);
        balance();
    }

    /** Evens out the plan with the fewest moves. */
    private void balance() {
        if (members.isEmpty()) {
            return;
        }
        Comparator<MemoryReceiver> byLoad = Comparator.comparingInt(this::load);
        for (int partition = 0; partition < progress.size(); partition++) {
            if (!plan.containsKey(partition)) {
                plan.put(partition, Collections.min(members, byLoad));
            }
        }
        while (true) {
            MemoryReceiver most = Collections.max(members, byLoad);
            MemoryReceiver least = Collections.min(members, byLoad);
            if (load(most) - load(least) <= 1) {
                break;
            }
            plan.put(Collections.max(partitions(plan, most)), least);
        }
        wakeAll();
    }

    private int load(MemoryReceiver member) {
        return Collections.frequency(plan.values(), member);
    }

    /** What the member owns and should give up. */
    Set<Integer> surplus(MemoryReceiver member) {
        Set<Integer> surplus = partitions(owners, member);
        surplus.removeAll(partitions(plan, member));
        return surplus;
    }

    void release(Set<Integer> partitions) {
        owners.keySet().removeAll(partitions);
        wakeAll();
    }

    /** Gives the member what is planned for it and free, and returns that. */
    Set<Integer> claim(MemoryReceiver member) {
        Set<Integer> claimed = partitions(plan, member);
        claimed.removeAll(owners.keySet());
        for (int partition : claimed) {
            owners.put(partition, member);
            progress(partition).rewind();
        }
        return claimed;
    }

    /** Tells a partition's owner that there is more in it. */
    void announce(int partition) {
        MemoryReceiver owner = owners.get(partition);
        if (owner != null) {
            owner.wake();
        }
    }

    private static Set<Integer> partitions(Map<Integer, MemoryReceiver> holders, MemoryReceiver member) {
        return holders.entrySet().stream()
                .filter(entry -> entry.getValue().equals(member))
                .map(Map.Entry::getKey)
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
