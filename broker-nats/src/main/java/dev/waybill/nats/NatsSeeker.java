package dev.waybill.nats;

import dev.waybill.Position;
import dev.waybill.StartAt;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Seeker;
import io.nats.client.api.ConsumerInfo;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Moves a group by way of {@link Bookmarks}. After a crash each partition is at its old place or at its new one. */
record NatsSeeker(Links links, Streams streams, Groups groups, Leases leases) implements Seeker {
    @Override
    public void seek(Destination destination, String group, StartAt to) {
        move(destination, group, (api, topic) -> {
            long first = Groups.firstSequence(api, topic, to);
            return IntStream.range(0, topic.partitions())
                    .mapToObj(partition -> new Position(partition, first))
                    .toList();
        });
    }

    @Override
    public void seek(Destination destination, String group, List<Position> to) {
        move(destination, group, (api, topic) -> {
            long end = Groups.firstSequence(api, topic, StartAt.latest());
            return to.stream()
                    .map(place -> new Position(place.partition(), Math.min(place.offset(), end)))
                    .toList();
        });
    }

    private void move(Destination destination, String group, BiFunction<Api, StoredTopic, List<Position>> places) {
        Api api = links.awaitApi();
        StoredTopic topic = streams.declare(api, destination, false);
        String stream = topic.stream();
        streams.findOrCreate(api, Leases.STREAM, Leases.configuration());
        // The lock keeps off another seek, and a trim that has not seen the new places.
        leases.locked(api, stream, () -> {
            List<ConsumerInfo> all = groups.existing(api, topic, group);
            all.forEach(Groups::checkFit);
            List<Position> to = places.apply(api, topic);
            List<String> moved = to.stream()
                    .map(place -> all.get(place.partition()).getName())
                    .toList();
            List<String> names = moved.stream().map(Bookmarks::of).toList();

            api.deleteConsumers(stream, names);
            List<ConsumerInfo> bookmarks = Faults.awaitAll(
                    to.stream().map(place -> Bookmarks.put(api, all.get(place.partition()), place.offset())));
            api.deleteConsumers(stream, moved);
            Faults.awaitAll(bookmarks.stream().map(bookmark -> Bookmarks.resume(api, bookmark)));
            api.deleteConsumers(stream, names);
        });
    }
}
