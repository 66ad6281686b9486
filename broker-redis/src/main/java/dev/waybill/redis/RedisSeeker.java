package dev.waybill.redis;

import static dev.waybill.spi.Text.quote;

import dev.waybill.Position;
import dev.waybill.StartAt;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Seeker;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Moves a group in one script, so that no crash, trim or new member comes between its partitions. */
record RedisSeeker(Nodes nodes, Topics topics) implements Seeker {
    @Override
    public void seek(Destination topic, String group, StartAt to) {
        StoredTopic stored = topics.find(topic, false);
        move(
                stored,
                group,
                stored.streams(),
                Collections.nCopies(stored.streams().size(), EntryIds.start(to)));
    }

    @Override
    public void seek(Destination topic, String group, List<Position> to) {
        StoredTopic stored = topics.find(topic, false);
        move(
                stored,
                group,
                to.stream()
                        .map(place -> stored.streams().get(place.partition()))
                        .toList(),
                to.stream().map(place -> EntryIds.before(place.offset())).toList());
    }

    private void move(StoredTopic topic, String group, List<String> streams, List<String> ids) {
        List<String> keys = new ArrayList<>(List.of(topic.keys().members(group)));
        keys.addAll(streams);
        String action = "move the group " + quote(group) + " on " + topic;
        if (nodes.call(action, topic.name(), link -> Script.SEEK.run(link, keys, group, ids))
                        .number()
                == 0) {
            throw new TransportException(
                    Fault.REFUSED, "Could not " + action + ": it is running. Stop all of its instances first.");
        }
    }
}
