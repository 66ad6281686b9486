package dev.waybill.redis;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.waybill.redis.Lane.Owed;
import dev.waybill.redis.ReplyOutput.Allowance;
import dev.waybill.spi.Delivery;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A member of a consumer group. What is pending under its name is its own for as long as it renews its membership, so
 * there is one lease for the receiver and none for each message.
 */
abstract class GroupReceiver extends StreamReceiver {
    final String group;
    final String members;
    final String owners;

    private final Acknowledgements acknowledgements = new Acknowledgements(lanes.values(), this::acknowledge);

    /** A read that Redis is working on while the last one's entries are handled. */
    private @Nullable Read ahead;

    /** Whether the last read left entries behind. */
    private boolean backlog;

    /** A read of new entries, and what tells which of its lanes may keep them. */
    private record Read(List<Lane> from, int count, CompletableFuture<Reply> entries, Supplier<List<Lane>> vetted) {}

    GroupReceiver(Setup setup, String group) {
        super(setup);
        this.group = group;
        this.members = topic.keys().members(group);
        this.owners = topic.keys().owners(group);
    }

    /** Takes some of what others have left pending on a lane, and passes it to {@link #owe}. */
    abstract void recover(Lane lane);

    /** Called as soon as a read has been sent. The result blocks, and tells which lanes may keep what it brought. */
    abstract Supplier<List<Lane>> vet(List<Lane> read);

    /** Whether the engine is about to want that many entries of each lane. */
    abstract boolean hasRoomFor(int entries);

    abstract CompletableFuture<Reply> acknowledge(Lane lane, List<String> ids);

    /** Extends the membership. The reply says whether it is new, and which of the claims are no longer held. */
    final Reply renewMembership(Duration ttl, Collection<Integer> claims) {
        return await(Script.RENEW.run(link, List.of(members, owners), name, ttl.toMillis(), claims));
    }

    @Override
    void keepHouse(boolean first) {
        for (Reply loss : await(trim(link, group)).list()) {
            ownership.trimmed("Up to %d messages were removed from the stream %s before the group had read them."
                    .formatted(loss.get(1).number(), quote(loss.get(0).text())));
        }
    }

    private CompletableFuture<Reply> trim(Link any, String listeningGroup) {
        return Script.TRIM.run(any, topic.streamsAfter(topic.keys().readers()), topic.trimmed(), listeningGroup);
    }

    @Override
    public final List<Delivery> poll(Set<Integer> paused, Duration maxWait) {
        CompletableFuture<?> round = acknowledgements.send();
        if (round.isCompletedExceptionally()) {
            await(round);
        }
        return super.poll(paused, maxWait);
    }

    @Override
    final List<Delivery> fetch(List<Lane> open) {
        if (ahead != null) {
            collect(ahead, open);
        } else if (open.stream().allMatch(Lane::isCurrent)) {
            collect(read(open), open);
        } else {
            catchUp(open);
        }
        List<Delivery> deliveries = new ArrayList<>();
        for (Lane lane : open) {
            if (isOwn(lane)) {
                deliveries.addAll(lane.ready);
                lane.ready.clear();
            }
        }
        return deliveries;
    }

    /** Whether a lane's claim still stands. A later claim on its partition has another lane. */
    final boolean isOwn(Lane lane) {
        return lane.equals(lanes.get(lane.shard));
    }

    private void catchUp(List<Lane> open) {
        for (Lane lane : open) {
            if (lane.recovering && lane.owed.isEmpty()) {
                recover(lane);
            }
        }
        List<Lane> indebted = open.stream()
                .filter(lane -> lane.ready.isEmpty() && !lane.owed.isEmpty())
                .toList();
        if (!indebted.isEmpty()) {
            fetchOwed(indebted);
        }
    }

    /** Takes in {@code [[id, deliveries], ...]}, where no deliveries means that the entry is gone. */
    final void owe(Lane lane, Reply taken) {
        int gone = 0;
        for (Reply entry : taken.list()) {
            lane.cursor = entry.get(0).text();
            int deliveries = (int) entry.get(1).number();
            if (deliveries == 0) {
                gone++;
            } else {
                lane.owed.add(new Owed(lane.cursor, deliveries));
            }
        }
        reportGone(lane, gone);
    }

    private Read read(List<Lane> from) {
        int count = portion(from.size());
        CompletableFuture<Reply> entries = link.call(
                ReplyOutput.ofRead(allowance()),
                CommandType.XREADGROUP,
                List.of("GROUP", group, name, "COUNT", count, "STREAMS"),
                each(from, lane -> lane.stream),
                each(from, lane -> ">"));
        return new Read(from, count, entries, vet(from));
    }

    private void collect(Read read, List<Lane> open) {
        ahead = isWorthReadingAhead(read, open) ? read(open) : null;
        Map<String, Reply> ranges = await(read.entries()).map();
        List<Lane> sound = read.vetted().get();
        backlog = ranges.values().stream().anyMatch(range -> range.size() == read.count());
        for (Lane lane : sound) {
            List<Reply> entries =
                    ranges.getOrDefault(lane.stream, new Reply(null)).list();
            for (Reply entry : entries) {
                if (Entry.isOmitted(entry) || !lane.owed.isEmpty()) {
                    lane.owed.add(new Owed(entry.get(0).text(), 1));
                } else {
                    lane.ready.add(Entry.of(lane.shard, entry, 1));
                }
            }
            lane.dry = entries.size() < read.count();
            if (!entries.isEmpty()) {
                lane.advanceTo(entries.get(entries.size() - 1).get(0).text());
            }
        }
        if (ahead != null) {
            ahead.from().forEach(lane -> lane.dry = false);
        } else if (ranges.isEmpty()) { // The doorbell must not ring again for what other consumers have taken.
            Reply positions = await(Script.POSITIONS.run(link, each(sound, lane -> lane.stream), group));
            for (int i = 0; i < sound.size(); i++) {
                sound.get(i).seen = positions.get(i).text();
            }
        }
    }

    /** Not while a paused lane has entries ready, or those would pile up. */
    private boolean isWorthReadingAhead(Read read, List<Lane> open) {
        return backlog
                && !open.isEmpty()
                && hasRoomFor(2 * read.count())
                && open.stream().allMatch(Lane::isCurrent)
                && lanes.values().stream().allMatch(lane -> lane.ready.isEmpty());
    }

    private void fetchOwed(List<Lane> indebted) {
        int count = portion(indebted.size());
        Allowance allowance = allowance();
        List<List<CompletableFuture<Reply>>> ranges = each(
                indebted,
                lane -> lane.owed.stream()
                        .limit(count)
                        .map(owed -> link.call(
                                ReplyOutput.ofRange(allowance), CommandType.XRANGE, lane.stream, owed.id(), owed.id()))
                        .toList());
        for (int i = 0; i < indebted.size(); i++) {
            Lane lane = indebted.get(i);
            int gone = 0;
            for (Reply range : await(Nodes.all(ranges.get(i)))) {
                if (range.size() == 0) {
                    lane.finished.add(lane.owed.remove().id());
                    gone++;
                } else if (Entry.isOmitted(range.get(0))) {
                    break;
                } else {
                    lane.ready.add(Entry.of(
                            lane.shard, range.get(0), lane.owed.remove().deliveries()));
                }
            }
            reportGone(lane, gone);
        }
    }

    private void reportGone(Lane lane, int count) {
        if (count > 0) {
            ownership.trimmed("%d messages were removed from the stream %s before the group had settled them."
                    .formatted(count, quote(lane.stream)));
        }
    }

    @Override
    public final void ack(List<Delivery> done) {
        for (Delivery delivery : done) {
            requireNonNull(lanes.get(delivery.shard())).finished.add(((Entry) delivery).id());
        }
        var unused = acknowledgements.send();
    }

    @Override
    public final void flush() {
        do {
            await(acknowledgements.send());
        } while (lanes.values().stream().anyMatch(lane -> !lane.finished.isEmpty()));
    }

    @Override
    final CompletableFuture<?> leave(Link any) {
        return CompletableFuture.allOf(
                Script.LEAVE.run(any, topic.streamsAfter(members, owners), group, name), trim(any, ""));
    }
}
