package dev.waybill.redis;

import dev.waybill.spi.Backlog;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import io.lettuce.core.protocol.CommandType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Looks at what a group has pending and what it has yet to read, one stream after another. */
final class RedisBacklog implements Backlog {
    private final Nodes nodes;
    private final Topics topics;

    RedisBacklog(Nodes nodes, Topics topics) {
        this.nodes = nodes;
        this.topics = topics;
    }

    @Override
    public long count(Destination topic, String group) {
        StoredTopic stored = topics.get(topic);
        boolean settledAreDeleted = topic.kind() == Destination.Kind.DEAD_LETTERS;
        return stored.streams().stream()
                .map(stream -> nodes.call(
                        "count " + stored, stream, link -> Script.BACKLOG.run(link, List.of(stream), group, 0)))
                .mapToLong(backlog -> backlog.get(settledAreDeleted ? 0 : 1).number())
                .sum();
    }

    @Override
    public List<Delivery> peek(Destination topic, String group, int max) {
        StoredTopic stored = topics.get(topic);
        List<Delivery> oldest = new ArrayList<>();
        for (int shard = 0; shard < stored.streams().size() && oldest.size() < max; shard++) {
            String stream = stored.streams().get(shard);
            int wanted = max - oldest.size();
            for (Reply range : nodes.call("look into " + stored, stream, link -> ranges(link, stream, group, wanted))) {
                for (Reply entry : range.list()) {
                    oldest.add(Entry.of(shard, entry, 0));
                }
            }
        }
        return oldest;
    }

    private static CompletableFuture<List<Reply>> ranges(Link link, String stream, String group, int max) {
        return Script.BACKLOG.run(link, List.of(stream), group, max).thenCompose(backlog -> {
            List<CompletableFuture<Reply>> ranges = new ArrayList<>();
            backlog.get(3)
                    .list()
                    .forEach(id -> ranges.add(link.call(CommandType.XRANGE, stream, id.text(), id.text())));
            if (ranges.size() < max) {
                ranges.add(link.call(
                        CommandType.XRANGE, stream, "(" + backlog.get(2).text(), "+", "COUNT", max - ranges.size()));
            }
            return Nodes.all(ranges);
        });
    }
}
