package dev.waybill.cli;

import static dev.waybill.spi.Text.quote;

import dev.waybill.ConfigurationException;
import dev.waybill.GroupDescription;
import dev.waybill.MessageBroker;
import dev.waybill.Topic;
import dev.waybill.TopicDescription;
import dev.waybill.spi.Text;
import java.util.List;
import java.util.Optional;

/** Looks up what the operator named. It creates nothing, and suggests the nearest name for one that is absent. */
final class Inventory {
    private final MessageBroker broker;

    Inventory(MessageBroker broker) {
        this.broker = broker;
    }

    Optional<TopicDescription> find(String topic) {
        String name = Topic.bytes(topic).name();
        try {
            return Optional.of(broker.admin().describe(name));
        } catch (ConfigurationException e) {
            if (broker.admin().topics().contains(name)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    TopicDescription topic(String name) {
        return find(name).orElseThrow(() -> {
            String nearest = nearestTopic(name);
            return new Failure(
                    Exit.NOT_FOUND,
                    "There is no topic %s on %s.%s"
                            .formatted(
                                    quote(name),
                                    broker.brokerName(),
                                    nearest.isEmpty() ? " See what there is with: waybill topics" : nearest));
        });
    }

    String nearestTopic(String name) {
        return Text.suggestion(name, broker.admin().topics());
    }

    GroupDescription group(String topic, String name) {
        return groups(Optional.of(topic), Optional.of(name)).get(0);
    }

    /** The groups, narrowed to a topic and to a name where those are given, which must then exist. */
    List<GroupDescription> groups(Optional<String> topic, Optional<String> name) {
        List<GroupDescription> all = topic.isPresent()
                ? broker.admin().groups(topic(topic.get()).name())
                : broker.admin().groups();
        if (name.isEmpty()) {
            return all;
        }
        List<GroupDescription> named =
                all.stream().filter(group -> group.name().equals(name.get())).toList();
        if (named.isEmpty()) {
            String nearest = Text.suggestion(name.get(), names(all));
            throw new Failure(
                    Exit.NOT_FOUND,
                    "There is no group %s%s.%s"
                            .formatted(
                                    quote(name.get()),
                                    topic.map(" on "::concat).orElse(""),
                                    nearest.isEmpty() ? " See what there is with: waybill groups" : nearest));
        }
        return named;
    }

    static List<String> names(List<GroupDescription> groups) {
        return groups.stream().map(GroupDescription::name).toList();
    }

    /** Fails unless a group may be moved or deleted, which spares asking about what would be refused. */
    static void requireStopped(GroupDescription group) {
        if (group.state() == GroupDescription.State.RUNNING) {
            throw new Failure(
                    Exit.FAILED,
                    "The group %s is running on %s. Stop its instances first.".formatted(group.name(), group.topic()));
        }
    }

    /** A descriptor of raw bodies with that keying. */
    static Topic<byte[]> bytes(String name, boolean keyed) {
        return keyed ? Topic.bytes(name).keyed() : Topic.bytes(name);
    }
}
