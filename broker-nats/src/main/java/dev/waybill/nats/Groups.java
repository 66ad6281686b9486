package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.ConfigurationException;
import dev.waybill.StartAt;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.NativeNames;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import dev.waybill.spi.TransportSettings;
import io.nats.client.api.AckPolicy;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.ConsumerInfo;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A group is a durable pull consumer for each partition. */
final class Groups {
    static final String ACK_WAIT = "ackWait";

    private static final Duration LEAST_ACK_WAIT = Duration.ofSeconds(2);

    private final Duration ackWait;
    private final Predicate<String> isBound;
    private final Streams streams;
    private final Leases leases;

    Groups(TransportSettings settings, Streams streams, Leases leases) {
        this.ackWait = settings.duration(ACK_WAIT).orElse(Duration.ofSeconds(10));
        if (ackWait.compareTo(LEAST_ACK_WAIT) < 0) {
            throw new ConfigurationException("An ackWait of %s would run out before it is renewed. Use %s or more."
                    .formatted(Text.of(ackWait), Text.of(LEAST_ACK_WAIT)));
        }
        this.isBound = settings::isBound;
        this.streams = streams;
        this.leases = leases;
    }

    /** Whether one receiver at a time reads each partition, in order. */
    static boolean isOrdered(Destination topic) {
        return topic.keyed() || topic.kind() == Kind.DEAD_LETTERS;
    }

    /** The group's name among the stream's others. Topics that are parts of one stream each need a position. */
    String name(StoredTopic topic, String group) {
        Address address = topic.address();
        return address.isPart() && !isBound.test(group)
                ? Address.legal(group) + "+"
                        + NativeNames.hash(address.subject().getBytes(UTF_8))
                : Address.legal(group);
    }

    String consumer(StoredTopic topic, String group, int partition) {
        return name(topic, group) + (topic.isPartitioned() ? "~" + partition : "");
    }

    List<String> consumers(StoredTopic topic, String group) {
        return IntStream.range(0, topic.partitions())
                .mapToObj(partition -> consumer(topic, group, partition))
                .toList();
    }

    /** The group of this topic's that a consumer or its bookmark belongs to, if any does. */
    Optional<String> groupOf(StoredTopic topic, ConsumerInfo info) {
        String consumer = Bookmarks.consumerOf(info.getName());
        String bare = consumer.replaceFirst(topic.isPartitioned() ? "~[0-9]+$" : "\\+[0-9a-f]{16}$", "");
        return Stream.of(bare, Address.dotted(bare))
                .filter(group -> info.getConsumerConfiguration().getDurable() != null)
                .filter(group -> isBound.test(group) || !group.contains("~"))
                .filter(group -> consumers(topic, group).contains(consumer) && reads(topic, info))
                .findFirst();
    }

    /** A bound group has one name on every part of a stream, so only its filter tells whose consumer it is. */
    private static boolean reads(StoredTopic topic, ConsumerInfo consumer) {
        List<String> filters =
                requireNonNullElse(consumer.getConsumerConfiguration().getFilterSubjects(), List.of());
        return !topic.address().isPart()
                || filters.isEmpty()
                || filters.stream().anyMatch(topic.address()::overlaps);
    }

    private static ConsumerInfo checkReads(StoredTopic topic, ConsumerInfo consumer) {
        if (!reads(topic, consumer)) {
            throw new ConfigurationException(
                    "The group is bound to %s, whose filter takes nothing of the topic's subject %s. Use another group for this topic."
                            .formatted(
                                    Api.describe(topic.stream(), consumer.getName()),
                                    Text.quote(topic.address().subject())));
        }
        return consumer;
    }

    static long lag(ConsumerInfo consumer) {
        return consumer.getNumPending() + consumer.getNumAckPending();
    }

    void declare(Api api, Destination destination, String group, StartAt start, boolean create) {
        StoredTopic topic = streams.known(api, destination);
        if (!create) {
            existing(api, topic, group);
            if (isOrdered(destination)) {
                Streams.existing(api, Leases.STREAM);
            }
            return;
        }
        streams.findOrCreate(api, Leases.STREAM, Leases.configuration());
        streams.findOrCreate(api, StrikeCounters.STREAM, StrikeCounters.configuration());
        if (look(api, topic, group).stream().allMatch(Optional::isPresent)) {
            return;
        }
        // The lock keeps off a trim that has not seen this group, and another process with another start.
        leases.locked(api, topic.stream(), () -> {
            List<Optional<ConsumerInfo>> found = look(api, topic, group);
            long first = found.stream()
                    .flatMap(Optional::stream)
                    .map(sibling -> sibling.getConsumerConfiguration().getStartSequence())
                    .min(Long::compare)
                    .orElseGet(() -> firstSequence(api, topic, start));
            IntStream.range(0, topic.partitions())
                    .filter(partition -> found.get(partition).isEmpty())
                    .mapToObj(partition -> api.putConsumer(
                            topic.stream(),
                            consumer(topic, group, partition),
                            configuration(topic, group, partition, first, isOrdered(destination))))
                    .toList()
                    .forEach(Faults::await);
        });
    }

    /** Each partition's consumer, once it is known to keep the promises and this user to have the rights to it. */
    List<ConsumerInfo> open(Api api, StoredTopic topic, String group) {
        List<ConsumerInfo> consumers = existing(api, topic, group);
        consumers.forEach(Groups::checkFit);
        checkPull(api, consumers.get(0));
        // Progress on no message: the server answers, and does nothing.
        String ack = "$JS.ACK.%s.%s.1.%d.1.0.0"
                .formatted(topic.stream(), consumers.get(0).getName(), Long.MAX_VALUE);
        Faults.await(api.link().request(ack, null, Acks.PROGRESS, api.timeout()));
        return consumers;
    }

    /** Throws if this user may not pull. The pull is malformed, so that the server answers and delivers nothing. */
    static void checkPull(Api api, ConsumerInfo consumer) {
        String subject = Api.pullSubject(consumer.getStreamName(), consumer.getName());
        Faults.await(api.link().request(subject, null, new byte[] {'{'}, api.timeout()));
    }

    List<ConsumerInfo> existing(Api api, StoredTopic topic, String group) {
        List<Optional<ConsumerInfo>> found = look(api, topic, group);
        return IntStream.range(0, topic.partitions())
                .mapToObj(partition -> found.get(partition)
                        .orElseThrow(() -> new TransportException(
                                Fault.MISSING,
                                "NATS does not have %s. Declare the group from a process with provision=true."
                                        .formatted(Api.describe(topic.stream(), consumer(topic, group, partition))))))
                .toList();
    }

    /**
     * The sequence number to start at, or 0 for the oldest. A time is turned into a number, because server 2.9 refuses
     * every update to a consumer that has a start time, and a takeover needs some.
     */
    static long firstSequence(Api api, StoredTopic topic, StartAt start) {
        if (start == StartAt.earliest() || topic.kind() != Kind.TOPIC) {
            return 0;
        }
        long end = Faults.await(api.stream(topic.stream())).getStreamState().getLastSequence() + 1;
        if (!(start instanceof StartAt.Time at)) {
            return end;
        }
        // The server counts nanoseconds since 1970 in 64 bits.
        Instant time = at.time().isBefore(Instant.EPOCH) ? Instant.EPOCH : at.time();
        if (time.getEpochSecond() >= Long.MAX_VALUE / 1_000_000_000) {
            return end;
        }
        ConsumerInfo probe = Faults.await(api.createEphemeral(
                topic.stream(),
                Map.of("ack_policy", "none", "deliver_policy", "by_start_time", "opt_start_time", time.toString())));
        var unused = api.deleteConsumer(topic.stream(), probe.getName());
        return probe.getDelivered().getStreamSequence() + 1;
    }

    /** The part of a consumer's configuration that says where it starts. */
    static Map<String, Object> startingAt(long first) {
        return new HashMap<>(
                first > 0
                        ? Map.of("deliver_policy", "by_start_sequence", "opt_start_seq", first)
                        : Map.of("deliver_policy", "all"));
    }

    private List<Optional<ConsumerInfo>> look(Api api, StoredTopic topic, String group) {
        List<String> names = consumers(topic, group);
        List<CompletableFuture<ConsumerInfo>> answers =
                names.stream().map(name -> api.consumer(topic.stream(), name)).toList();
        return IntStream.range(0, names.size())
                .mapToObj(partition -> Faults.find(answers.get(partition))
                        .or(() -> topic.kind() == Kind.TOPIC
                                ? Bookmarks.recover(api, topic.stream(), names.get(partition))
                                : Optional.empty())
                        .map(consumer -> checkReads(topic, consumer)))
                .toList();
    }

    /** A new consumer's. */
    Map<String, Object> configuration(StoredTopic topic, String group, int partition, long first, boolean ordered) {
        Map<String, Object> config = startingAt(first);
        config.put("durable_name", consumer(topic, group, partition));
        config.put("ack_policy", "explicit");
        config.put("ack_wait", (ordered ? Takeover.RESTING_ACK_WAIT : ackWait).toNanos());
        config.put("max_ack_pending", Takeover.UNLIMITED);
        topic.filter(partition).ifPresent(filter -> config.put("filter_subject", filter));
        return config;
    }

    /** Somebody else may have made the consumer. */
    static void checkFit(ConsumerInfo consumer) {
        ConsumerConfiguration config = consumer.getConsumerConfiguration();
        if (config.getDeliverSubject() != null
                || config.getAckPolicy() != AckPolicy.Explicit
                || config.getMaxDeliver() > 0
                || !config.getBackoff().isEmpty()
                || config.isHeadersOnly()) {
            throw new ConfigurationException(
                    "Waybill cannot keep its promises with %s. It must be a pull consumer of whole messages, with explicit acknowledgement and no max_deliver or backoff."
                            .formatted(Api.describe(consumer.getStreamName(), consumer.getName())));
        }
    }
}
