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

/**
 * A member of a consumer group. What is pending under its name is its own for as long as it renews its membership, so
 * there is one lease for the receiver and none for each message.
 */
abstract class GroupReceiver extends StreamReceiver {
    final String group;
    final String members;
    final String owners;

    /** One round at a time, so that none can take effect after an earlier one has failed. */
    private CompletableFuture<?> acknowledging = CompletableFuture.completedFuture(true);

    GroupReceiver(Setup setup, String group) {
        super(setup);
        this.group = group;
        this.members = topic.keys().members(group);
        this.owners = topic.keys().owners(group);
    }

    /** Takes some of what others have left pending on a lane, and passes it to {@link #owe}. */
    abstract void recover(Lane lane);

    /** Called as soon as a read has been sent: which of its lanes may keep what it brings. */
    abstract List<Lane> vet(List<Lane> read);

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
        sendAcknowledgements();
        return super.poll(paused, maxWait);
    }

    @Override
    final List<Delivery> fetch(List<Lane> open) {
        for (Lane lane : open) {
            if (lane.recovering && lane.owed.isEmpty()) {
                recover(lane);
            }
        }
        List<Lane> indebted = open.stream().filter(lane -> !lane.owed.isEmpty()).toList();
        if (!indebted.isEmpty()) {
            return fetchOwed(indebted);
        }
        List<Lane> current = open.stream()
                .filter(lane -> !lane.recovering && lanes.containsKey(lane.shard))
                .toList();
        return current.isEmpty() ? List.of() : fetchNew(current);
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

    private List<Delivery> fetchNew(List<Lane> open) {
        int count = portion(open.size());
        CompletableFuture<Reply> reading = link.call(
                ReplyOutput.ofRead(allowance()),
                CommandType.XREADGROUP,
                List.of("GROUP", group, name, "COUNT", count, "STREAMS"),
                each(open, lane -> lane.stream),
                each(open, lane -> ">"));
        List<Lane> vetted = vet(open);
        Map<String, Reply> read = await(reading).map();
        List<Delivery> deliveries = new ArrayList<>();
        for (Lane lane : vetted) {
            List<Reply> entries =
                    read.getOrDefault(lane.stream, new Reply(null)).list();
            for (Reply entry : entries) {
                if (Entry.isOmitted(entry)) {
                    lane.owed.add(new Owed(entry.get(0).text(), 1));
                } else {
                    deliveries.add(Entry.of(lane.shard, entry, 1));
                }
            }
            lane.dry = entries.size() < count;
            if (!entries.isEmpty()) {
                lane.advanceTo(entries.get(entries.size() - 1).get(0).text());
            }
        }
        if (read.isEmpty()) { // The doorbell must not ring again for what other consumers have taken.
            Reply positions = await(Script.POSITIONS.run(link, each(open, lane -> lane.stream), group));
            for (int i = 0; i < open.size(); i++) {
                open.get(i).seen = positions.get(i).text();
            }
        }
        return deliveries;
    }

    private List<Delivery> fetchOwed(List<Lane> indebted) {
        int count = portion(indebted.size());
        Allowance allowance = allowance();
        List<List<CompletableFuture<Reply>>> ranges = each(
                indebted,
                lane -> lane.owed.stream()
                        .limit(count)
                        .map(owed -> link.call(
                                ReplyOutput.ofRange(allowance), CommandType.XRANGE, lane.stream, owed.id(), owed.id()))
                        .toList());
        List<Delivery> deliveries = new ArrayList<>();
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
                    deliveries.add(Entry.of(
                            lane.shard, range.get(0), lane.owed.remove().deliveries()));
                }
            }
            reportGone(lane, gone);
        }
        return deliveries;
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
        sendAcknowledgements();
    }

    private void sendAcknowledgements() {
        if (!acknowledging.isDone()) {
            return;
        }
        await(acknowledging);
        List<CompletableFuture<Reply>> round = new ArrayList<>();
        for (Lane lane : lanes.values()) {
            if (!lane.finished.isEmpty()) {
                round.add(acknowledge(lane, lane.finished));
                lane.finished.clear();
            }
        }
        acknowledging = Nodes.all(round);
    }

    @Override
    public final void flush() {
        await(acknowledging);
        sendAcknowledgements();
        await(acknowledging);
    }

    @Override
    final CompletableFuture<?> leave(Link any) {
        return CompletableFuture.allOf(
                Script.LEAVE.run(any, topic.streamsAfter(members, owners), group, name), trim(any, ""));
    }
}
