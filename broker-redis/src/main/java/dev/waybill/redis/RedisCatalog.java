package dev.waybill.redis;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.waybill.GroupDescription;
import dev.waybill.GroupDescription.State;
import dev.waybill.Lag;
import dev.waybill.Position;
import dev.waybill.TopicDescription.Partition;
import dev.waybill.spi.Catalog;
import dev.waybill.spi.Destination;
import io.lettuce.core.protocol.CommandType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Describes and deletes topics and groups. Each call finds its topic afresh. */
record RedisCatalog(Nodes nodes, Topics known, TopicList list) implements Catalog {
    @Override
    public Set<String> topics() {
        return list.all();
    }

    @Override
    public Set<String> existing(Set<Destination> topics) {
        return list.existing(topics.stream().map(Destination::name).toList());
    }

    @Override
    public List<Partition> partitions(Destination topic) {
        StoredTopic stored = known.find(topic, false);
        return call(
                "describe",
                stored,
                link -> Script.EXTENT
                        .run(link, stored.streams())
                        .thenApply(extents -> IntStream.range(0, extents.size())
                                .mapToObj(number -> partition(number, extents.get(number), link))
                                .toList()));
    }

    private static Partition partition(int number, Reply extent, Link primary) {
        OptionalLong end = offset(extent.get(1), 1);
        return new Partition(
                number,
                extent.get(2).isNull() ? end : offset(extent.get(2), 0),
                end,
                OptionalLong.of(extent.get(0).number()),
                Optional.of(primary.address.toString()),
                List.of(),
                List.of());
    }

    private static OptionalLong offset(Reply id, int beyond) {
        Position position = EntryIds.position(0, id.text());
        return position == null ? OptionalLong.empty() : OptionalLong.of(position.offset() + beyond);
    }

    @Override
    public List<GroupDescription> groups(Destination topic) {
        StoredTopic stored = known.find(topic, false);
        return groupNames(stored).stream().map(group -> describe(stored, group)).toList();
    }

    private List<String> groupNames(StoredTopic topic) {
        return call(
                        "list the groups of",
                        topic,
                        link -> Nodes.all(topic.streams().stream()
                                .map(stream -> link.call(CommandType.XINFO, "GROUPS", stream))
                                .toList()))
                .stream()
                .flatMap(groups -> groups.list().stream())
                .map(group -> requireNonNull(group.map().get("name")).text())
                .distinct()
                .toList();
    }

    /** Another client's consumer that has long been idle may be dead, or only waiting. */
    private GroupDescription describe(StoredTopic topic, String group) {
        List<String> keys = topic.streamsAfter(topic.keys().members(group));
        Reply attendance = call("look at the groups of", topic, link -> Script.ATTENDANCE.run(link, keys, group));
        int members = (int) attendance.get(0).number();
        Reply othersIdle = attendance.get(1);
        if (othersIdle.isNull()) {
            return new GroupDescription(
                    topic.name(), group, members > 0 ? State.RUNNING : State.STOPPED, OptionalInt.of(members));
        }
        boolean running = members > 0 || othersIdle.number() < StreamReceiver.LEASE.toMillis();
        return new GroupDescription(topic.name(), group, running ? State.RUNNING : State.UNKNOWN, OptionalInt.empty());
    }

    @Override
    public Lag lag(Destination topic, String group) {
        StoredTopic stored = known.find(topic, false);
        return new Lag(IntStream.range(0, stored.streams().size())
                .boxed()
                .collect(Collectors.toMap(
                        number -> number, number -> lag(stored, stored.streams().get(number), group))));
    }

    private long lag(StoredTopic topic, String stream, String group) {
        long count = 0;
        List<String> cursor = List.of();
        do {
            List<String> after = cursor;
            Reply part = call("count", topic, link -> Script.LAG.run(link, List.of(stream), group, after));
            count += part.get(0).number();
            cursor = part.get(1).isNull() ? List.of() : List.of(part.get(1).text());
        } while (!cursor.isEmpty());
        return count;
    }

    @Override
    public void deleteGroup(Destination topic, String group) {
        StoredTopic stored = known.find(topic, false);
        List<String> keys =
                stored.streamsAfter(stored.keys().members(group), stored.keys().owners(group));
        call("delete the group " + quote(group) + " of", stored, link -> Script.DELETE_GROUP.run(link, keys, group));
    }

    @Override
    public void deleteTopic(Destination topic) {
        StoredTopic stored = known.find(topic, false);
        Keys names = stored.keys();
        List<String> keys = new ArrayList<>(stored.streamsAfter(names.layout(), names.readers()));
        groupNames(stored).forEach(group -> keys.addAll(List.of(names.members(group), names.owners(group))));
        call("delete", stored, link -> link.call(CommandType.UNLINK, keys));
        known.forget(topic);
        if (topic.kind() == Destination.Kind.TOPIC) {
            list.remove(topic.name());
        }
    }

    @Override
    public void deleteRecords(Destination topic, Position before) {
        StoredTopic stored = known.find(topic, false);
        String stream = stored.streams().get(before.partition());
        call("trim", stored, link -> link.call(CommandType.XTRIM, stream, "MINID", EntryIds.at(before.offset())));
    }

    private <T> T call(String verb, StoredTopic topic, Function<Link, CompletableFuture<T>> command) {
        return nodes.call(verb + " " + topic, topic.name(), command);
    }
}
