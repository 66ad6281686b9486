package dev.waybill.nats;

import static dev.waybill.spi.Text.quote;
import static io.nats.client.support.JsonValueUtils.readLong;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import io.nats.client.api.AckPolicy;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.ConsumerInfo;
import io.nats.client.api.StreamInfo;
import io.nats.client.api.StreamState;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Removes what every consumer has settled, from the streams that this process's groups read. Thread-safe. */
final class Trimmer implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(Trimmer.class);
    private static final Duration PERIOD = Duration.ofSeconds(5);

    private final Links links;
    private final Leases leases;
    private final Map<Object, StoredTopic> watched = new ConcurrentHashMap<>();
    private final Set<String> warned = ConcurrentHashMap.newKeySet();

    Trimmer(Links links, Leases leases) {
        this.links = links;
        this.leases = leases;
    }

    /** Trims the topic until what this returns is run. */
    Runnable watch(StoredTopic topic) {
        Object key = new Object();
        if (topic.isTrimmed()) {
            watched.put(key, topic);
            links.start(() -> trim(topic)); // What earlier runs settled, in case each is shorter than the period.
        }
        return () -> watched.remove(key);
    }

    /** Runs until it is interrupted. */
    @Override
    public void run() {
        try {
            while (true) {
                Thread.sleep(PERIOD.toMillis());
                Set<String> done = new HashSet<>();
                watched.values().stream()
                        .filter(topic -> done.add(topic.stream()))
                        .forEach(this::trim);
            }
        } catch (InterruptedException e) {
            // The transport has closed.
        }
    }

    private void trim(StoredTopic topic) {
        Api api = links.api(links.current());
        try {
            if (cut(api, topic).isPresent()) {
                leases.tryLocked(
                        api,
                        topic.stream(),
                        () -> cut(api, topic).ifPresent(cut -> Faults.await(api.purgeBefore(topic.stream(), cut))));
            }
        } catch (TransportException e) {
            if (e.fault() == Fault.DENIED || e.fault() == Fault.REFUSED) {
                warn(topic, String.valueOf(e.getMessage()));
            }
        }
    }

    /**
     * The first message to keep, if there are any before it. The newest always stays, since server 2.9 empties a stream
     * without regard for a message that arrives meanwhile.
     */
    private OptionalLong cut(Api api, StoredTopic topic) {
        StreamInfo stream = Faults.await(api.stream(topic.stream()));
        StreamState state = stream.getStreamState();
        if (state.getMsgCount() <= 1
                || !Objects.equals(
                        stream.getConfiguration().getDescription(),
                        topic.config().getDescription())) {
            return OptionalLong.empty();
        }
        List<ConsumerInfo> consumers = consumers(api, topic.stream());
        if (!hasGroup(topic, consumers) || consumers.stream().anyMatch(consumer -> isAtRisk(api, topic, consumer))) {
            return OptionalLong.empty();
        }
        long last = state.getLastSequence();
        long cut = consumers.stream()
                .mapToLong(consumer -> firstNeeded(api, consumer, last))
                .reduce(last, Math::min);
        return cut > Math.max(1, state.getFirstSequence()) ? OptionalLong.of(cut) : OptionalLong.empty();
    }

    /** Every consumer, but for the bookmarks that a seek has left beside their consumers. */
    private static List<ConsumerInfo> consumers(Api api, String stream) {
        List<ConsumerInfo> all = api.consumers(stream);
        Set<String> stale =
                all.stream().map(consumer -> Bookmarks.of(consumer.getName())).collect(Collectors.toSet());
        return all.stream()
                .filter(consumer -> !stale.contains(consumer.getName()))
                .toList();
    }

    /** Until each partition has a durable consumer, its messages are kept for the first group. */
    private static boolean hasGroup(StoredTopic topic, List<ConsumerInfo> consumers) {
        Set<String> filters = consumers.stream()
                .map(ConsumerInfo::getConsumerConfiguration)
                .filter(config -> config.getDurable() != null)
                .map(config -> requireNonNullElse(config.getFilterSubject(), ""))
                .collect(Collectors.toSet());
        return filters.contains("")
                || IntStream.range(0, topic.partitions())
                        .mapToObj(topic::subject)
                        .allMatch(filters::contains);
    }

    /** On server 2.9, any purge makes a consumer that has no filter forget what it has not acknowledged. */
    private boolean isAtRisk(Api api, StoredTopic topic, ConsumerInfo consumer) {
        ConsumerConfiguration config = consumer.getConsumerConfiguration();
        boolean atRisk = api.link().isOlderThan("2.10.0")
                && config.getAckPolicy() != AckPolicy.None
                && requireNonNullElse(config.getFilterSubject(), "").matches("[*>]?");
        if (atRisk) {
            warn(
                    topic,
                    "On this server that would harm the consumer %s. Give it a filter subject, or upgrade to 2.10."
                            .formatted(quote(consumer.getName())));
        }
        return atRisk;
    }

    /** A consumer of a quiet partition stays far behind, yet needs nothing. Its cached count is only a hint of that. */
    private static long firstNeeded(Api api, ConsumerInfo consumer, long last) {
        if (consumer.getNumAckPending() > 0) {
            return consumer.getAckFloor().getStreamSequence() + 1;
        }
        long next = consumer.getDelivered().getStreamSequence() + 1;
        if (consumer.getNumPending() > 0 || next >= last) {
            return next;
        }
        String filter = requireNonNullElse(consumer.getConsumerConfiguration().getFilterSubject(), ">");
        return Faults.find(api.nextMessage(consumer.getStreamName(), filter, next))
                .map(message -> readLong(message, "seq", next))
                .orElse(last);
    }

    private void warn(StoredTopic topic, String reason) {
        if (warned.add(topic.stream())) {
            LOG.warn("The stream {} cannot be trimmed, and keeps growing. {}", topic.stream(), reason);
        }
    }
}
