package dev.waybill.memory.conformance;

import dev.waybill.GroupDescription;
import dev.waybill.Lag;
import dev.waybill.StartAt;
import dev.waybill.TopicDescription;
import dev.waybill.spi.Catalog;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Seeker;
import java.util.List;
import java.util.Set;

/** The part of a {@link FlawedTransport} that looks at and changes topics and groups. */
record FlawedCatalog(Catalog real, Seeker seeker, Flaw flaw) implements Catalog, Seeker {
    @Override
    public Set<String> topics() {
        return real.topics();
    }

    @Override
    public Set<String> existing(Set<Destination> topics) {
        return flaw == Flaw.UNSEEN_DELAYS ? Set.of() : real.existing(topics);
    }

    @Override
    public List<TopicDescription.Partition> partitions(Destination topic) {
        return real.partitions(topic);
    }

    @Override
    public List<GroupDescription> groups(Destination topic) {
        return real.groups(topic).stream()
                .map(group -> flaw == Flaw.UNSEEN_MEMBERS
                        ? new GroupDescription(
                                group.topic(), group.name(), GroupDescription.State.STOPPED, group.members())
                        : group)
                .toList();
    }

    @Override
    public Lag lag(Destination topic, String group) {
        return real.lag(topic, group);
    }

    @Override
    public void deleteGroup(Destination topic, String group) {
        real.deleteGroup(topic, group);
    }

    @Override
    public void deleteTopic(Destination topic) {
        if (flaw != Flaw.IGNORED_DELETE) {
            real.deleteTopic(topic);
        }
    }

    @Override
    public void seek(Destination topic, String group, StartAt to) {
        seeker.seek(topic, group, flaw == Flaw.BLUNT_SEEK ? StartAt.earliest() : to);
    }
}
