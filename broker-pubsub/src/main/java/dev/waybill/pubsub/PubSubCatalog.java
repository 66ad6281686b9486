package dev.waybill.pubsub;

import static dev.waybill.spi.Text.quote;
import static java.util.stream.Collectors.toSet;

import dev.waybill.GroupDescription;
import dev.waybill.Lag;
import dev.waybill.TopicDescription.Partition;
import dev.waybill.spi.Catalog;
import dev.waybill.spi.Destination;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A project's topics and subscriptions. Pub/Sub's API says neither who reads a subscription nor how much it holds. */
final class PubSubCatalog implements Catalog {
    private final Names names;
    private final Topics topics;
    private final Subscriptions subscriptions;
    private final Inventory inventory;
    private final Consumer<Destination> onGroupsGone;

    PubSubCatalog(
            Names names,
            Topics topics,
            Subscriptions subscriptions,
            Inventory inventory,
            Consumer<Destination> onGroupsGone) {
        this.names = names;
        this.topics = topics;
        this.subscriptions = subscriptions;
        this.inventory = inventory;
        this.onGroupsGone = onGroupsGone;
    }

    @Override
    public Set<String> topics() {
        return inventory.all().stream()
                .flatMap(name -> names.topicOf(name).stream())
                .collect(toSet());
    }

    @Override
    public Set<String> existing(Set<Destination> wanted) {
        Set<String> found = inventory.among(wanted.stream().map(names::topic).collect(toSet()));
        return wanted.stream()
                .filter(topic -> found.contains(names.topic(topic)))
                .map(Destination::name)
                .collect(toSet());
    }

    @Override
    public List<Partition> partitions(Destination topic) {
        topics.declare(names.topic(topic), topic, false);
        return List.of(Partition.of(0));
    }

    @Override
    public List<GroupDescription> groups(Destination topic) {
        return lasting(topic)
                .map(subscription -> new GroupDescription(
                        topic.name(), group(topic, subscription), GroupDescription.State.UNKNOWN, OptionalInt.empty()))
                .toList();
    }

    @Override
    public Lag lag(Destination topic, String group) {
        subscription(topic, group);
        return new Lag(Map.of());
    }

    @Override
    public void deleteGroup(Destination topic, String group) {
        subscriptions.delete(subscription(topic, group));
        onGroupsGone.accept(topic);
    }

    /** Subscriptions would outlive their topic, and stand in the way of its successor's. */
    @Override
    public void deleteTopic(Destination topic) {
        String name = names.topic(topic);
        try {
            topics.subscriptions(name).forEach(subscriptions::delete);
            topics.delete(name);
        } finally {
            onGroupsGone.accept(topic);
            inventory.changed();
        }
    }

    private Stream<String> lasting(Destination topic) {
        return topics.subscriptions(names.topic(topic)).stream().filter(name -> !Names.isPrivate(name));
    }

    /** Someone else's subscription goes by its full name, which no group can have. */
    private String group(Destination topic, String subscription) {
        return subscriptions
                .labelledGroup(subscription)
                .filter(group -> names.subscription(topic, group).equals(subscription))
                .or(() -> names.groupOf(topic, subscription))
                .orElse(subscription);
    }

    /** It is picked from the topic's own, since a bound name may be that of another topic's subscription. */
    private String subscription(Destination topic, String group) {
        String usual = names.subscription(topic, group);
        return lasting(topic)
                .filter(name -> name.equals(usual) || name.equals(group))
                .findFirst()
                .orElseThrow(() -> new TransportException(
                        Fault.MISSING,
                        names.topic(topic) + " has no subscription for the group " + quote(group) + "."));
    }
}
