package dev.waybill.memory.transport;

import static java.util.Objects.requireNonNull;

import dev.waybill.Position;
import dev.waybill.StartAt;
import dev.waybill.Window;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Frame;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Layout.Keying;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One topic's logs and groups. Its monitor guards them all. */
final class MemoryTopic {
    /** How much that every group has settled stays, for groups that come later. */
    private static final long HISTORY_BYTES = 16 << 20;

    private static final int DEAD_LETTER_ROOM = 16 << 10;
    private static final Comparator<Entry> AS_PUBLISHED = Comparator.comparingLong(entry -> entry.sequence);

    private final Destination topic;
    private final Layout layout;
    private final AtomicLong brokerBytes;
    private final Surroundings surroundings;
    private final List<Log> logs;
    private final Map<String, Group> durable = new HashMap<>();
    private final List<Group> groups = new ArrayList<>();
    private long sequence;
    private long bytes;
    private boolean deleted;

    MemoryTopic(Destination topic, int maxMessageBytes, AtomicLong brokerBytes, Surroundings surroundings) {
        this.topic = topic;
        this.brokerBytes = brokerBytes;
        this.surroundings = surroundings;
        this.logs = Stream.generate(Log::new).limit(topic.partitions()).toList();
        this.layout = new Layout(
                topic.keyed() ? Keying.KEYED : Keying.UNKEYED,
                topic.partitions(),
                maxMessageBytes + (holdsDeadLetters() ? DEAD_LETTER_ROOM : 0));
    }

    Layout layout() {
        return layout;
    }

    /** Such a topic takes a message even when the broker is full, since that frees the original. */
    boolean holdsDeadLetters() {
        return topic.kind() == Kind.DEAD_LETTERS || topic.kind() == Kind.REDELIVERIES;
    }

    synchronized Position append(Frame frame, int partition, int copies) {
        checkExists();
        Log log = logs.get(partition);
        Position position = new Position(partition, log.end());
        for (int copy = 0; copy < copies; copy++) {
            log.append(new Entry(frame, partition, log.end(), sequence++, surroundings.millis()));
            account(Entry.weight(frame));
        }
        surroundings.stored(topic.name(), log.get(position.offset()));
        for (Group group : groups) {
            group.announce(partition);
        }
        if (topic.kind() == Kind.REQUESTS || topic.kind() == Kind.REPLIES) {
            expireUnheard(partition);
        }
        return position;
    }

    /** Requests and replies that nobody reads are worthless, and must not fill the broker. */
    private void expireUnheard(int partition) {
        Log log = logs.get(partition);
        while (bytes > HISTORY_BYTES
                && log.start() < log.end()
                && groups.stream().allMatch(group -> group.members() == 0)) {
            groups.forEach(group -> group.progress(partition).acknowledge(log.start()));
            account(-Entry.weight(log.removeOldest()));
        }
    }

    /** The durable group of that name, or for null a private one, new at {@code start} if need be. */
    synchronized Group group(@Nullable String name, StartAt start) {
        return name == null ? newGroup(start) : durable.computeIfAbsent(name, same -> newGroup(start));
    }

    synchronized Group existing(String name) {
        Group group = durable.get(name);
        if (group == null) {
            throw MemoryServer.missing("group", name);
        }
        return group;
    }

    /** How many members each durable group has. */
    synchronized Map<String, Integer> members() {
        return durable.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, group -> group.getValue().members()));
    }

    synchronized void remove(String group) {
        groups.remove(existing(group));
        durable.remove(group);
    }

    /** Frees its messages, and has its readers find it gone. */
    synchronized void delete() {
        deleted = true;
        for (Log log : logs) {
            while (log.start() < log.end()) {
                account(-Entry.weight(log.removeOldest()));
            }
        }
        groups.forEach(Group::wakeAll);
        groups.clear();
    }

    synchronized boolean isDeleted() {
        return deleted;
    }

    private void checkExists() {
        if (deleted) {
            throw MemoryServer.missing("topic", topic.name());
        }
    }

    Log log(int partition) {
        return logs.get(partition);
    }

    private Group newGroup(StartAt start) {
        Group group = new Group(logs, start);
        groups.add(group);
        return group;
    }

    synchronized void leave(Group group, MemoryReceiver member) {
        group.leave(member);
        if (!durable.containsValue(group)) {
            groups.remove(group);
        }
    }

    /** The group's next messages from these partitions, in the order published. */
    synchronized List<Delivery> read(Group group, Collection<Integer> partitions, Window eachPartition) {
        checkExists();
        List<Entry> batch = new ArrayList<>();
        for (int partition : partitions) {
            Log log = logs.get(partition);
            Progress progress = group.progress(partition);
            long taken = 0;
            for (int count = 0;
                    count < eachPartition.messages() && taken < eachPartition.bytes() && progress.peek() < log.end();
                    count++) {
                Entry entry = log.get(progress.peek());
                progress.advance();
                taken += entry.size();
                batch.add(entry);
            }
        }
        batch.sort(AS_PUBLISHED);
        return Collections.unmodifiableList(batch);
    }

    synchronized void acknowledge(Group group, List<Delivery> done) {
        for (Delivery delivery : done) {
            group.progress(delivery.shard())
                    .acknowledge(requireNonNull(delivery.position()).offset());
        }
        trim(topic.kind() == Kind.TOPIC ? HISTORY_BYTES : 0);
    }

    /** The group's unacknowledged messages, each partition's oldest first. */
    synchronized List<Delivery> waiting(String name, long max) {
        Group group = durable.get(name);
        List<Delivery> waiting = new ArrayList<>();
        for (int partition = 0; partition < logs.size(); partition++) {
            Log log = logs.get(partition);
            Progress progress = group == null ? new Progress(log.start()) : group.progress(partition);
            for (long offset = progress.floor();
                    offset < log.end() && waiting.size() < max;
                    offset = progress.unacknowledgedFrom(offset + 1)) {
                waiting.add(log.get(offset));
            }
        }
        return waiting;
    }

    /** Drops the oldest messages that every group has settled, down to {@code keep} bytes. */
    synchronized void trim(long keep) {
        while (bytes > keep && !groups.isEmpty()) {
            Entry oldest = null;
            for (int partition = 0; partition < logs.size(); partition++) {
                Log log = logs.get(partition);
                if (isSettled(partition, log.start())
                        && (oldest == null || log.get(log.start()).sequence < oldest.sequence)) {
                    oldest = log.get(log.start());
                }
            }
            if (oldest == null) {
                return;
            }
            account(-Entry.weight(logs.get(oldest.shard()).removeOldest()));
        }
    }

    private boolean isSettled(int partition, long offset) {
        for (Group group : groups) {
            if (group.progress(partition).floor() <= offset) {
                return false;
            }
        }
        return true;
    }

    private void account(long change) {
        bytes += change;
        brokerBytes.addAndGet(change);
    }
}
