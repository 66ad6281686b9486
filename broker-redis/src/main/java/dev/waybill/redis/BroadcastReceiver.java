package dev.waybill.redis;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.waybill.spi.Delivery;
import io.lettuce.core.protocol.CommandType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Reads every partition without a group. It posts how far it has come, under a lease, so that trimming waits for it. By
 * counting entries it finds out if some were removed all the same.
 */
final class BroadcastReceiver extends StreamReceiver {
    private static final long UNKNOWN = -1;

    /** For each stream, how many of all the entries ever added to it are behind the cursor. */
    private final long[] passed;

    BroadcastReceiver(Setup setup) {
        super(setup);
        List<String> streams = topic.streams();
        passed = new long[streams.size()];
        Arrays.fill(passed, UNKNOWN);
        try {
            Reply places = follow(Collections.nCopies(
                    streams.size(), EntryIds.start(setup.spec().start())));
            for (int shard = 0; shard < streams.size(); shard++) {
                Lane lane = new Lane(shard, streams.get(shard));
                lane.advanceTo(places.get(shard).get(0).text());
                lanes.put(shard, lane);
                passed[shard] = places.get(shard).get(1).number();
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private Reply follow(List<String> cursors) {
        return await(
                Script.FOLLOW.run(link, topic.streamsAfter(topic.keys().readers()), name, LEASE.toMillis(), cursors));
    }

    @Override
    void keepHouse(boolean first) {
        if (first) {
            ownership.assigned(Set.copyOf(lanes.keySet()));
            return;
        }
        Reply places = follow(each(List.copyOf(lanes.values()), lane -> lane.cursor));
        for (Lane lane : lanes.values()) {
            long behindCursor = places.get(lane.shard).get(1).number();
            if (behindCursor == UNKNOWN) {
                continue;
            }
            if (passed[lane.shard] != UNKNOWN && behindCursor > passed[lane.shard]) {
                ownership.trimmed("%d messages were removed from the stream %s before this broadcast had read them."
                        .formatted(behindCursor - passed[lane.shard], quote(lane.stream)));
            }
            passed[lane.shard] = behindCursor;
        }
    }

    @Override
    List<Delivery> fetch(List<Lane> open) {
        int count = portion(open.size());
        Map<String, Reply> read = await(link.call(
                        ReplyOutput.ofRead(allowance()),
                        CommandType.XREAD,
                        List.of("COUNT", count, "STREAMS"),
                        each(open, lane -> lane.stream),
                        each(open, lane -> lane.cursor)))
                .map();
        List<Delivery> deliveries = new ArrayList<>();
        for (Lane lane : open) {
            List<Reply> entries = read.containsKey(lane.stream)
                    ? requireNonNull(read.get(lane.stream)).list()
                    : List.of();
            List<Entry> kept = entries.stream()
                    .takeWhile(entry -> !Entry.isOmitted(entry))
                    .map(entry -> Entry.of(lane.shard, entry, 0))
                    .toList();
            lane.dry = kept.size() == entries.size() && entries.size() < count;
            if (!kept.isEmpty()) {
                lane.advanceTo(kept.get(kept.size() - 1).id());
                passed[lane.shard] += passed[lane.shard] == UNKNOWN ? 0 : kept.size();
                deliveries.addAll(kept);
            }
        }
        return deliveries;
    }

    @Override
    public void ack(List<Delivery> done) {}

    @Override
    public void flush() {}

    @Override
    CompletableFuture<?> leave(Link any) {
        return any.call(CommandType.HDEL, topic.keys().readers(), name);
    }
}
