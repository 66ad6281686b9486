package dev.waybill.memory.transport;

import dev.waybill.GroupDescription;
import dev.waybill.Lag;
import dev.waybill.Position;
import dev.waybill.StartAt;
import dev.waybill.TopicDescription;
import dev.waybill.spi.Catalog;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Seeker;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Looks at and changes a memory broker's topics and groups. */
final class MemoryCatalog implements Catalog, Seeker {
    private final MemoryServer server;

    MemoryCatalog(MemoryServer server) {
        this.server = server;
    }

    @Override
    public Set<String> topics() {
        return Set.copyOf(server.names());
    }

    @Override
    public Set<String> existing(Set<Destination> topics) {
        return topics.stream()
                .map(Destination::name)
                .filter(server.names()::contains)
                .collect(Collectors.toSet());
    }

    @Override
    public List<TopicDescription.Partition> partitions(Destination topic) {
        return each(topic, (found, number) -> {
            OptionalLong end = OptionalLong.of(found.log(number).end());
            return new TopicDescription.Partition(
                    number,
                    OptionalLong.of(found.log(number).start()),
                    end,
                    end,
                    Optional.empty(),
                    List.of(),
                    List.of());
        });
    }

    @Override
    public List<GroupDescription> groups(Destination topic) {
        return server.topic(topic, false).members().entrySet().stream()
                .map(group -> new GroupDescription(
                        topic.name(),
                        group.getKey(),
                        group.getValue() > 0 ? GroupDescription.State.RUNNING : GroupDescription.State.STOPPED,
                        OptionalInt.of(group.getValue())))
                .toList();
    }

    @Override
    public Lag lag(Destination topic, String group) {
        return new Lag(each(
                        topic,
                        (found, number) -> Map.entry(
                                number,
                                found.existing(group)
                                        .progress(number)
                                        .unacknowledged(found.log(number).end())))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    @Override
    public void deleteGroup(Destination topic, String group) {
        server.topic(topic, false).remove(group);
    }

    @Override
    public void deleteTopic(Destination topic) {
        server.delete(topic);
    }

    @Override
    public void seek(Destination topic, String group, StartAt to) {
        seek(
                topic,
                group,
                each(
                        topic,
                        (found, number) ->
                                new Position(number, found.log(number).offsetOf(to))));
    }

    @Override
    public void seek(Destination topic, String group, List<Position> to) {
        MemoryTopic found = server.topic(topic, false);
        synchronized (found) {
            for (Position position : to) {
                Log log = found.log(position.partition());
                found.existing(group)
                        .move(position.partition(), Math.min(Math.max(position.offset(), log.start()), log.end()));
            }
        }
    }

    /** Asks about each partition, at one moment. */
    private <V> List<V> each(Destination topic, BiFunction<MemoryTopic, Integer, V> question) {
        MemoryTopic found = server.topic(topic, false);
        synchronized (found) {
            return IntStream.range(0, found.layout().partitions())
                    .mapToObj(number -> question.apply(found, number))
                    .toList();
        }
    }
}
