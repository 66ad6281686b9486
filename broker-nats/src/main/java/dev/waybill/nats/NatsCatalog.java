package dev.waybill.nats;

import static dev.waybill.spi.Text.quote;
import static io.nats.client.support.JsonValueUtils.readLong;

import dev.waybill.GroupDescription;
import dev.waybill.GroupDescription.State;
import dev.waybill.Lag;
import dev.waybill.TopicDescription.Partition;
import dev.waybill.spi.Catalog;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import io.nats.client.api.ClusterInfo;
import io.nats.client.api.ConsumerInfo;
import io.nats.client.api.Replica;
import io.nats.client.api.StreamInfo;
import io.nats.client.api.StreamState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Describes and deletes topics and groups. Each call finds its topic afresh. */
final class NatsCatalog implements Catalog {
    /** The server logs each request that it denies. */
    private static final Duration AFTER_A_DENIAL = Duration.ofMinutes(5);

    /** How the streams of key-value buckets and object stores are named, and what they take. */
    private static final Map<String, String> STORES = Map.of("KV_", "$KV.>", "OBJ_", "$O.>");

    private final Links links;
    private final Streams streams;
    private final Groups groups;
    private volatile Deadline denied = Deadline.after(Duration.ZERO);

    NatsCatalog(Links links, Streams streams, Groups groups) {
        this.links = links;
        this.streams = streams;
        this.groups = groups;
    }

    @Override
    public Set<String> topics() {
        Api api = links.awaitApi();
        Set<String> names = new HashSet<>(api.streamNames(""));
        STORES.forEach((prefix, subjects) -> {
            if (names.stream().anyMatch(name -> name.startsWith(prefix))) {
                api.streamNames(subjects).forEach(names::remove);
            }
        });
        return names.stream()
                .filter(name -> !name.startsWith("waybill+") && !name.startsWith("$"))
                .map(Address::dotted)
                .collect(Collectors.toSet());
    }

    @Override
    public Set<String> existing(Set<Destination> topics) {
        if (!denied.hasPassed()) {
            return Set.of();
        }
        Api api = links.awaitApi();
        try {
            Set<String> present = topics.stream()
                    .map(NatsCatalog::family)
                    .distinct()
                    .flatMap(subjects -> api.streamNames(subjects).stream())
                    .collect(Collectors.toSet());
            return topics.stream()
                    .map(Destination::name)
                    .filter(name -> present.contains(Address.of(name).stream()))
                    .collect(Collectors.toSet());
        } catch (TransportException e) {
            if (e.fault() != Fault.DENIED) {
                throw e;
            }
            denied = Deadline.after(AFTER_A_DENIAL);
            return Set.of();
        }
    }

    /** Subjects that pick out a few streams with the topic's among them, such as {@code waybill.delay.>}, or none. */
    private static String family(Destination topic) {
        return topic.kind() == Destination.Kind.TOPIC
                ? ""
                : Address.of(topic.name()).subject().replaceFirst("^(waybill\\.[a-z]+\\.).+", "$1>");
    }

    /** The partitions share their stream's numbers, so the first reports all that it has taken. */
    @Override
    public List<Partition> partitions(Destination destination) {
        Api api = links.awaitApi();
        StoredTopic topic = streams.declare(api, destination, false);
        StreamInfo stream = Faults.await(api.stream(topic.stream()));
        StreamState state = stream.getStreamState();
        long end = state.getLastSequence() + 1;
        boolean whole = topic.partitions() == 1 && !topic.address().isPart();
        Optional<ClusterInfo> cluster = Optional.ofNullable(stream.getClusterInfo());
        return IntStream.range(0, topic.partitions())
                .mapToObj(number -> new Partition(
                        number,
                        OptionalLong.of(
                                state.getMsgCount() == 0
                                        ? end
                                        : whole ? state.getFirstSequence() : Math.min(end, oldest(api, topic, number))),
                        OptionalLong.of(end),
                        topic.address().isPart()
                                ? OptionalLong.empty()
                                : OptionalLong.of(number == 0 ? state.getLastSequence() : 0),
                        cluster.map(ClusterInfo::getLeader),
                        servers(cluster, replica -> true),
                        servers(cluster, Replica::isCurrent)))
                .toList();
    }

    private static long oldest(Api api, StoredTopic topic, int partition) {
        return Faults.find(
                        api.nextMessage(topic.stream(), topic.filter(partition).orElseThrow(), 1))
                .map(message -> readLong(message, "seq", Long.MAX_VALUE))
                .orElse(Long.MAX_VALUE);
    }

    private static List<String> servers(Optional<ClusterInfo> cluster, Predicate<Replica> which) {
        return Stream.concat(
                        cluster.map(ClusterInfo::getLeader).stream(),
                        cluster.map(ClusterInfo::getReplicas).orElse(List.of()).stream()
                                .filter(which)
                                .map(Replica::getName))
                .toList();
    }

    @Override
    public List<GroupDescription> groups(Destination destination) {
        Api api = links.awaitApi();
        StoredTopic topic = streams.declare(api, destination, false);
        Set<String> leases = Faults.find(api.subjects(Leases.STREAM, Membership.member(topic.stream(), "*", "*")))
                .orElse(Set.of());
        Map<String, List<ConsumerInfo>> byGroup = new TreeMap<>();
        for (ConsumerInfo consumer : api.consumers(topic.stream())) {
            groups.groupOf(topic, consumer)
                    .ifPresent(group -> byGroup.computeIfAbsent(group, same -> new ArrayList<>())
                            .add(consumer));
        }
        return byGroup.entrySet().stream()
                .map(group -> {
                    String member = Membership.member(topic.stream(), groups.name(topic, group.getKey()), "");
                    long members = leases.stream()
                            .filter(lease -> lease.startsWith(member))
                            .count();
                    return describe(destination, group.getKey(), (int) members, group.getValue());
                })
                .toList();
    }

    /** Other clients take no lease, and show only while they wait for messages. */
    private static GroupDescription describe(
            Destination topic, String group, int members, List<ConsumerInfo> consumers) {
        if (members == 0 && consumers.stream().anyMatch(each -> each.getNumWaiting() > 0 || each.isPushBound())) {
            return new GroupDescription(topic.name(), group, State.RUNNING, OptionalInt.empty());
        }
        return new GroupDescription(
                topic.name(), group, members > 0 ? State.RUNNING : State.STOPPED, OptionalInt.of(members));
    }

    @Override
    public Lag lag(Destination destination, String group) {
        Api api = links.awaitApi();
        List<ConsumerInfo> consumers = groups.existing(api, streams.declare(api, destination, false), group);
        return new Lag(IntStream.range(0, consumers.size())
                .boxed()
                .collect(Collectors.toMap(number -> number, number -> Groups.lag(consumers.get(number)))));
    }

    /** Bookmarks go first, or they would bring the group back. */
    @Override
    public void deleteGroup(Destination destination, String group) {
        Api api = links.awaitApi();
        StoredTopic topic = streams.declare(api, destination, false);
        List<String> consumers = groups.consumers(topic, group);
        int deleted = api.deleteConsumers(
                        topic.stream(), consumers.stream().map(Bookmarks::of).toList())
                + api.deleteConsumers(topic.stream(), consumers);
        if (deleted == 0) {
            throw new TransportException(
                    Fault.MISSING, "NATS does not have " + Api.describe(topic.stream(), consumers.get(0)) + ".");
        }
    }

    @Override
    public void deleteTopic(Destination destination) {
        Address address = Address.of(destination.name());
        if (address.isPart()) {
            throw new TransportException(
                    Fault.REFUSED,
                    "The topic is bound to a part of the stream %s, which holds more. Delete its groups, and purge the subject yourself."
                            .formatted(quote(address.stream())));
        }
        Api api = links.awaitApi();
        StoredTopic topic = streams.declare(api, destination, false);
        // Nobody has checked that these are stopped, since they are not listed as groups.
        List<String> others = api.consumers(topic.stream()).stream()
                .filter(consumer -> consumer.getConsumerConfiguration().getDurable() != null)
                .filter(consumer -> groups.groupOf(topic, consumer).isEmpty())
                .map(consumer -> quote(consumer.getName()))
                .sorted()
                .toList();
        if (!others.isEmpty()) {
            throw new TransportException(
                    Fault.REFUSED,
                    "The stream %s has durable consumers that are not this topic's groups: %s. Delete them first, through the topics that are bound to its subjects or with a NATS client."
                            .formatted(quote(topic.stream()), String.join(", ", others)));
        }
        Faults.await(api.deleteStream(address.stream()));
        streams.forget(destination);
    }
}
