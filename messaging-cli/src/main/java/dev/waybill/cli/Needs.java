package dev.waybill.cli;

import static dev.waybill.spi.Text.quote;

import dev.waybill.BrokerBuilder;
import dev.waybill.Codec;
import dev.waybill.Need;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.spi.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What a service does with its broker, as {@code plan} and {@code declare} both take it. */
final class Needs {
    @Parameters(
            arity = "0..1",
            paramLabel = "TOPIC",
            converter = Values.Name.class,
            description = "A topic that is published to, and read by each --group.")
    Optional<String> topic = Optional.empty();

    @Option(
            names = {"-g", "--group"},
            paramLabel = "GROUP",
            split = ",",
            converter = Values.Name.class,
            description = "Groups on TOPIC.")
    List<String> groups = new ArrayList<>();

    @Option(names = "--keyed", description = "Every topic is keyed.")
    boolean keyed;

    @Option(
            names = "--keyed-topic",
            paramLabel = "TOPIC",
            converter = Values.Name.class,
            description = "That topic is keyed.")
    List<String> keyedTopics = new ArrayList<>();

    @Option(
            names = "--partitions",
            paramLabel = "N",
            converter = Values.Positive.class,
            description = "The partitions of a new topic. Default: 8.")
    Optional<Integer> partitions = Optional.empty();

    @Option(
            names = "--publish",
            paramLabel = "TOPIC",
            converter = Values.Name.class,
            description = "It publishes to a topic.")
    List<String> published = new ArrayList<>();

    @Option(
            names = "--subscribe",
            paramLabel = "TOPIC:GROUP",
            converter = Pair.class,
            description = "It subscribes in a group.")
    List<Member> subscribed = new ArrayList<>();

    @Option(
            names = "--broadcast",
            paramLabel = "TOPIC",
            converter = Values.Name.class,
            description = "It reads its own copy of a topic.")
    List<String> broadcasts = new ArrayList<>();

    @Option(
            names = "--dead-letters",
            paramLabel = "TOPIC:GROUP",
            converter = Pair.class,
            description = "It replays and discards a group's dead letters.")
    List<Member> deadLetters = new ArrayList<>();

    @Option(
            names = "--request",
            paramLabel = "ENDPOINT",
            converter = Values.Name.class,
            description = "It sends requests.")
    List<String> requested = new ArrayList<>();

    @Option(
            names = "--respond",
            paramLabel = "ENDPOINT",
            converter = Values.Name.class,
            description = "It answers requests.")
    List<String> answered = new ArrayList<>();

    @Option(names = "--delay", paramLabel = "LONGEST", description = "The topics take delayed messages.")
    Optional<Duration> delay = Optional.empty();

    @Option(names = "--durable-retry", paramLabel = "LONGEST", description = "The groups retry on the broker.")
    Optional<Duration> durableRetry = Optional.empty();

    @Option(
            names = "--name",
            paramLabel = "SERVICE",
            converter = Values.Name.class,
            description = "The service's name, which its reply inbox has.")
    Optional<String> service = Optional.empty();

    record Member(String topic, String group) {}

    static final class Pair implements ITypeConverter<Member> {
        @Override
        public Member convert(String text) {
            Map.Entry<String, String> pair = Values.pair(new Values.Name().convert(text), ':', "TOPIC:GROUP");
            return new Member(pair.getKey(), pair.getValue().strip());
        }
    }

    /** Describes the broker as the service would, once the options are known to make sense. */
    BrokerBuilder builder(Session session) {
        if (topic.isEmpty() && !groups.isEmpty()) {
            throw Failure.usage("--group needs a TOPIC, as in: orders --group billing");
        }
        if (topics().isEmpty() && endpoints().isEmpty()) {
            throw Failure.usage("Name a topic or an endpoint, as in: orders --keyed --group billing");
        }
        for (String name : keyedTopics) {
            if (!topics().contains(name)) {
                throw Failure.usage("--keyed-topic names " + quote(name) + ", which nothing uses."
                        + Text.suggestion(name, topics()));
            }
        }
        BrokerBuilder builder = session.builder();
        service.ifPresent(builder::name);
        return builder;
    }

    List<String> topics() {
        Stream<String> read =
                Stream.concat(subscribed.stream(), deadLetters.stream()).map(Member::topic);
        return Stream.of(topic.stream(), published.stream(), read, broadcasts.stream())
                .flatMap(names -> names)
                .distinct()
                .toList();
    }

    List<String> endpoints() {
        return Stream.concat(requested.stream(), answered.stream()).distinct().toList();
    }

    boolean asksForKeys(String name) {
        return keyed || keyedTopics.contains(name);
    }

    /** The needs, given which topics are keyed. */
    List<Need> list(Predicate<String> isKeyed) {
        Function<String, Topic<?>> describe = name -> {
            Topic<byte[]> described = Inventory.bytes(name, isKeyed.test(name));
            return partitions.map(described::partitions).orElse(described);
        };
        List<Need> needs = new ArrayList<>();
        Stream.concat(topic.stream(), published.stream())
                .forEach(name -> needs.add(new Need.Publish(describe.apply(name))));
        Stream.concat(groups.stream().map(group -> new Member(topic.orElseThrow(), group)), subscribed.stream())
                .forEach(member ->
                        needs.add(new Need.Subscribe(describe.apply(member.topic()), options(member.group()))));
        broadcasts.forEach(name -> needs.add(new Need.Subscribe(describe.apply(name), SubscribeOptions.broadcast())));
        deadLetters.forEach(
                member -> needs.add(new Need.ManageDeadLetters(describe.apply(member.topic()), member.group())));
        delay.ifPresent(longest -> topics().forEach(name -> needs.add(new Need.Delay(describe.apply(name), longest))));
        requested.forEach(name -> needs.add(new Need.Request(RequestCommand.endpoint(name, Codec.bytes()))));
        answered.forEach(name -> needs.add(new Need.Respond(RequestCommand.endpoint(name, Codec.bytes()))));
        return needs;
    }

    private SubscribeOptions options(String group) {
        SubscribeOptions options = SubscribeOptions.group(group);
        return durableRetry
                .map(longest -> options.retry(RetryPolicy.attempts(Integer.MAX_VALUE)
                        .backoff(Duration.ofMillis(1), longest)
                        .durable()
                        .allowingReordering()))
                .orElse(options);
    }
}
