package dev.waybill.nats;

import dev.waybill.Plan;
import dev.waybill.Plan.Permission;
import dev.waybill.Plan.Resource;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Planner;
import dev.waybill.spi.TransportSettings;
import io.nats.client.api.StreamConfiguration;
import io.nats.client.support.JsonParser;
import io.nats.client.support.JsonValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The streams and consumers that a service needs, with the fields of JetStream's API, and its subjects. */
final class NatsPlanner implements Planner, NatsTraits {
    /** The server's default, on which a topic's largest message depends. */
    private static final int MAX_PAYLOAD = 1 << 20;

    private static final Plan NOTHING = new Plan(List.of(), List.of());

    private final Streams streams;
    private final Groups groups;
    private final Plan connecting;

    NatsPlanner(TransportSettings settings) {
        streams = new Streams(settings);
        groups = new Groups(settings, streams, new Leases());
        String inboxes = settings.natives().getOrDefault("inbox.prefix", "_INBOX");
        connecting = calling("INFO").and(allowing("subscribe", inboxes.replaceFirst("\\.?$", ".>")));
    }

    @Override
    public Plan sending(Destination destination) {
        if (destination.kind() == Kind.REPLIES) {
            return connecting.and(publishing(inbox(destination)));
        }
        StoredTopic topic = planned(destination);
        return finding(topic)
                .and(publishing(IntStream.range(0, topic.partitions())
                        .mapToObj(topic::subject)
                        .toArray(String[]::new)));
    }

    @Override
    public Plan receiving(Destination destination, @Nullable String group) {
        if (destination.kind() == Kind.REPLIES) {
            return connecting.and(allowing("subscribe", inbox(destination)));
        }
        StoredTopic topic = planned(destination);
        String stream = topic.stream();
        Plan plan = finding(topic).and(topic.kind() == Kind.TOPIC ? calling("STREAM.NAMES") : NOTHING);
        if (group == null) {
            return plan.and(calling(
                    "CONSUMER.CREATE." + stream,
                    "CONSUMER.INFO." + stream + ".*",
                    "CONSUMER.MSG.NEXT." + stream + ".*",
                    "CONSUMER.DELETE." + stream + ".*"));
        }
        boolean ordered = Groups.isOrdered(destination);
        return IntStream.range(0, topic.partitions())
                .mapToObj(partition -> consuming(topic, group, partition, ordered))
                .reduce(plan, Plan::and)
                .and(ordered || topic.kind() == Kind.TOPIC ? joining(topic, group, ordered) : NOTHING)
                .and(topic.isTrimmed() ? trimming(stream) : NOTHING)
                .and(topic.kind() == Kind.DEAD_LETTERS ? calling("STREAM.MSG.GET." + stream) : countingCrashes());
    }

    private StoredTopic planned(Destination topic) {
        Address address = Address.of(topic.name());
        StreamConfiguration config = Streams.configuration(topic, address, MAX_PAYLOAD)
                .name(address.stream())
                .build();
        return StoredTopic.of(address, topic.kind(), config, MAX_PAYLOAD);
    }

    /** A stream of which a binding takes a part is someone else's, and need only have the subject. */
    private Plan finding(StoredTopic topic) {
        Plan stream = topic.address().isPart()
                ? needing(new Resource(
                                "stream",
                                topic.stream(),
                                Map.of("subjects", topic.address().subject())))
                        .and(calling("STREAM.NAMES"))
                : stream(topic.config());
        return connecting.and(stream).and(calling("STREAM.INFO." + topic.stream()));
    }

    /** A takeover changes the consumer, and whoever finds a seek cut short makes it from its bookmark. */
    private Plan consuming(StoredTopic topic, String group, int partition, boolean ordered) {
        String consumer = groups.consumer(topic, group, partition);
        String path = topic.stream() + "." + consumer;
        Map<String, String> settings = new HashMap<>(Map.of("stream_name", topic.stream()));
        groups.configuration(topic, group, partition, 0, ordered)
                .forEach((name, value) -> settings.put(name, value.toString()));
        boolean movable = topic.kind() == Kind.TOPIC;
        return needing(new Resource("consumer", consumer, settings))
                .and(calling("CONSUMER.INFO." + path, "CONSUMER.MSG.NEXT." + path))
                .and(publishing("$JS.ACK." + path + ".>"))
                .and(ordered || movable ? calling("CONSUMER.DURABLE.CREATE." + path) : NOTHING)
                .and(
                        movable
                                ? calling(
                                        "CONSUMER.INFO." + Bookmarks.of(path), "CONSUMER.DELETE." + Bookmarks.of(path))
                                : NOTHING);
    }

    private Plan joining(StoredTopic topic, String group, boolean ordered) {
        String name = groups.name(topic, group);
        Plan leasing = stream(Leases.configuration().name(Leases.STREAM).build())
                .and(publishing(Membership.prefix(topic.stream(), name) + ".>"))
                .and(calling("STREAM.MSG.DELETE." + Leases.STREAM));
        String changes = Membership.changes(topic.stream(), name);
        return ordered
                ? leasing.and(calling("STREAM.INFO." + Leases.STREAM))
                        .and(publishing(changes))
                        .and(allowing("subscribe", changes))
                : leasing;
    }

    private static Plan trimming(String stream) {
        return calling("CONSUMER.LIST." + stream, "STREAM.MSG.GET." + stream, "STREAM.PURGE." + stream)
                .and(publishing(Leases.lockOf(stream)));
    }

    private Plan countingCrashes() {
        String stream = StrikeCounters.STREAM;
        return stream(StrikeCounters.configuration().name(stream).build())
                .and(publishing(stream + ".*"))
                .and(calling("STREAM.MSG.GET." + stream, "STREAM.MSG.DELETE." + stream));
    }

    /** Only what is not the server's default is given. */
    private Plan stream(StreamConfiguration config) {
        Map<String, JsonValue> defaults =
                fields(StreamConfiguration.builder().name(config.getName()).build());
        Map<String, String> settings = new HashMap<>();
        fields(config).forEach((name, value) -> {
            if (!value.equals(defaults.get(name))) {
                settings.put(name, value.string != null ? value.string : value.toJson());
            }
        });
        settings.put("subjects", String.join(",", config.getSubjects()));
        settings.put("num_replicas", streams.describeReplicas());
        return needing(new Resource("stream", config.getName(), settings));
    }

    private static Map<String, JsonValue> fields(StreamConfiguration config) {
        return JsonParser.parseUnchecked(config.toJson()).map;
    }

    /** A wildcard stands for whole tokens only. */
    private static String inbox(Destination inbox) {
        String name = inbox.name();
        return name.endsWith("*")
                ? Address.of(name.substring(0, name.lastIndexOf('.'))).inbox() + ".>"
                : Address.of(name).inbox();
    }

    private static Plan needing(Resource resource) {
        return new Plan(List.of(resource), List.of());
    }

    private static Plan calling(String... verbs) {
        return publishing(Stream.of(verbs).map(verb -> Api.PREFIX + verb).toArray(String[]::new));
    }

    private static Plan publishing(String... subjects) {
        return allowing("publish", subjects);
    }

    private static Plan allowing(String right, String... subjects) {
        return new Plan(
                List.of(),
                Stream.of(subjects)
                        .map(subject -> new Permission(right, "subject " + subject))
                        .toList());
    }
}
