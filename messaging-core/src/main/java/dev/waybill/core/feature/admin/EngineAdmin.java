package dev.waybill.core.feature.admin;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.waybill.Admin;
import dev.waybill.Capability;
import dev.waybill.ConfigurationException;
import dev.waybill.GroupDescription;
import dev.waybill.Lag;
import dev.waybill.Need;
import dev.waybill.Position;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.TopicDescription;
import dev.waybill.core.handle.Services;
import dev.waybill.core.topology.Faults;
import dev.waybill.core.topology.Ladder;
import dev.waybill.core.topology.Names;
import dev.waybill.core.topology.Topology;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Seeker;
import dev.waybill.spi.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** {@link Admin} over the topology and the transport's catalogue. */
public final class EngineAdmin implements Admin {
    private final Services services;
    private final Topology topology;
    private final Names names;

    /** The admin of one engine. */
    public EngineAdmin(Services services) {
        this.services = services;
        this.topology = services.topology();
        this.names = services.names();
    }

    @Override
    public void declare(Topic<?> topic, String... groups) {
        services.validation().bind(topic);
        List<Need> needs = new ArrayList<>(List.of(new Need.Publish(topic)));
        for (String group : groups) {
            SubscribeOptions options = SubscribeOptions.group(group);
            // A group that is only being checked for may well do without dead letters.
            needs.add(new Need.Subscribe(
                    topic, services.settings().provision() ? options : options.withoutDeadLetters()));
        }
        declare(needs);
    }

    @Override
    public void declare(List<? extends Need> needs) {
        Uses uses = new Uses(names, services.transport(), services.settings().name(), needs);
        run(() -> uses.lasting().forEach(use -> topology.declare(use.topic(), use.group(), use.start())));
    }

    @Override
    public List<String> topics() {
        return ask(topology::topics);
    }

    @Override
    public TopicDescription describe(String topic) {
        return ask(() -> {
            Layout layout = layout(topic);
            Optional<Boolean> keyed = layout.keying() == Layout.Keying.ADOPTED
                    ? Optional.empty()
                    : Optional.of(layout.keying() == Layout.Keying.KEYED);
            return new TopicDescription(
                    topic, keyed, layout.maxMessageBytes(), topology.catalog().partitions(destination(topic, layout)));
        });
    }

    @Override
    public List<GroupDescription> groups() {
        return ask(() -> topology.topics().stream()
                .flatMap(topic ->
                        topology.recorded(names.topic(Topic.bytes(topic))).stream() // It may have been deleted since.
                                .flatMap(layout -> Faults.unlessMissing(() -> groups(topic, destination(topic, layout)))
                                        .orElse(List.of())
                                        .stream()))
                .toList());
    }

    @Override
    public List<GroupDescription> groups(String topic) {
        return ask(() -> groups(topic, find(topic)));
    }

    private List<GroupDescription> groups(String topic, Destination destination) {
        return topology.catalog().groups(destination).stream()
                .flatMap(group -> names
                        .groupInCode(group.name())
                        .map(name -> new GroupDescription(topic, name, group.state(), group.members()))
                        .stream())
                .sorted(Comparator.comparing(GroupDescription::name))
                .toList();
    }

    @Override
    public Lag lag(String topic, String group) {
        return ask(() -> {
            Destination destination = find(topic);
            return Faults.unlessMissing(() -> topology.catalog().lag(destination, names.group(group)))
                    .orElseThrow(() -> noSuchGroup(topic, group, groups(topic, destination)));
        });
    }

    @Override
    public void seek(String topic, String group, StartAt to) {
        requireNonNull(to, "to");
        Seeker seeker = services.require(Capability.SEEK, Seeker.class);
        run(() -> seeker.seek(withStopped(topic, group), names.group(group), to));
    }

    @Override
    public void seek(String topic, String group, List<Position> to) {
        Seeker seeker = services.require(Capability.SEEK_TO_POSITION, Seeker.class);
        run(() -> {
            Destination destination = withStopped(topic, group);
            check(topic, destination, to);
            seeker.seek(destination, names.group(group), List.copyOf(to));
        });
    }

    @Override
    public void deleteRecords(String topic, Position before) {
        services.require(Capability.DELETE_RECORDS);
        run(() -> {
            Destination destination = find(topic);
            check(topic, destination, List.of(before));
            topology.catalog().deleteRecords(destination, before);
        });
    }

    /** What hangs on a group or topic goes last, since the broker may yet refuse, and then nothing must be gone. */
    @Override
    public void deleteGroup(String topic, String group) {
        run(() -> {
            Destination destination = withStopped(topic, group);
            topology.catalog().deleteGroup(destination, names.group(group));
            deleteDerived(topic, group);
        });
    }

    @Override
    public void deleteTopic(String topic) {
        run(() -> {
            Destination destination = find(topic);
            List<GroupDescription> groups = topology.catalog().groups(destination); // With any that a binding hides.
            groups.forEach(EngineAdmin::checkStopped);
            delete(destination);
            groups.forEach(group -> names.groupInCode(group.name()).ifPresent(name -> deleteDerived(topic, name)));
            deleteRungs(names.delays(Topic.bytes(topic)));
        });
    }

    private void deleteDerived(String topic, String group) {
        Ladder retries = names.retries(topic, group);
        deleteRungs(retries);
        delete(retries.target());
        delete(names.deadLetters(topic, group));
    }

    /** From the top, since a relay makes sure of the rungs below its own. */
    private void deleteRungs(Ladder ladder) {
        for (int rung = ladder.rungs().size() - 1; rung >= 0; rung--) {
            delete(ladder.rungs().get(rung));
        }
    }

    private void delete(Destination topic) {
        if (topology.recorded(topic).isPresent()) {
            topology.catalog().deleteTopic(topic);
        }
        services.forwarder().forget(topic);
    }

    private Layout layout(String topic) {
        return topology.recorded(names.topic(Topic.bytes(topic)))
                .orElseThrow(() -> new ConfigurationException("There is no topic %s on %s.%s"
                        .formatted(
                                quote(topic),
                                services.transport().brokerName(),
                                Text.suggestion(topic, topology.topics()))));
    }

    private Destination find(String topic) {
        return destination(topic, layout(topic));
    }

    private Destination destination(String topic, Layout layout) {
        return new Destination(
                names.topic(Topic.bytes(topic)).name(),
                Destination.Kind.TOPIC,
                layout.keying() == Layout.Keying.KEYED,
                layout.partitions());
    }

    private Destination withStopped(String topic, String group) {
        Destination destination = find(topic);
        List<GroupDescription> groups = groups(topic, destination);
        checkStopped(groups.stream()
                .filter(each -> names.group(each.name()).equals(names.group(group)))
                .findFirst()
                .orElseThrow(() -> noSuchGroup(topic, group, groups)));
        return destination;
    }

    private static ConfigurationException noSuchGroup(String topic, String group, List<GroupDescription> groups) {
        return new ConfigurationException("The topic %s has no group %s.%s"
                .formatted(
                        topic,
                        quote(group),
                        Text.suggestion(
                                group,
                                groups.stream().map(GroupDescription::name).toList())));
    }

    private static void checkStopped(GroupDescription group) {
        if (group.state() == GroupDescription.State.RUNNING) {
            throw new ConfigurationException(
                    "The group %s is running on %s. Stop all of its instances first; one that was killed counts for up to a minute."
                            .formatted(quote(group.name()), group.topic()));
        }
    }

    private static void check(String topic, Destination destination, List<Position> positions) {
        Set<Integer> seen = new HashSet<>();
        for (Position position : positions) {
            if (position.partition() < 0 || position.partition() >= destination.partitions() || position.offset() < 0) {
                throw new ConfigurationException(
                        "There is no position %d:%d in %s. Its partitions are 0 to %d, and offsets count from 0."
                                .formatted(
                                        position.partition(), position.offset(), topic, destination.partitions() - 1));
            }
            if (!seen.add(position.partition())) {
                throw new ConfigurationException(
                        "The partition " + position.partition() + " is named twice. Give it one position.");
            }
        }
    }

    private void run(Runnable change) {
        ask(() -> {
            change.run();
            return this;
        });
    }

    private <V> V ask(Supplier<V> question) {
        services.forwarder().checkOpen();
        return Faults.translating(question);
    }
}
