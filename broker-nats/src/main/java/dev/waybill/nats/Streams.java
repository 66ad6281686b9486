package dev.waybill.nats;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.waybill.ConfigurationException;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import dev.waybill.spi.TransportSettings;
import io.nats.client.JetStreamApiException;
import io.nats.client.api.DiscardPolicy;
import io.nats.client.api.RetentionPolicy;
import io.nats.client.api.StorageType;
import io.nats.client.api.StreamConfiguration;
import io.nats.client.api.StreamInfo;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** Finds and creates streams. One request records a topic's whole layout, so a race or a crash cannot split it. */
final class Streams {
    static final String REPLICATION_FACTOR = "replicationFactor";

    private static final int CLUSTER_REPLICAS = 3;
    private static final Duration REQUEST_AGE = Duration.ofMinutes(10);

    private final OptionalLong replicas;
    private final Map<String, StoredTopic> declared = new ConcurrentHashMap<>();

    Streams(TransportSettings settings) {
        replicas = settings.number(REPLICATION_FACTOR, 1, 5);
    }

    StoredTopic declare(Api api, Destination topic, boolean create) {
        Address address = Address.of(topic.name());
        int maxPayload = api.link().maxPayload();
        StreamInfo info = address.isPart() || !create
                ? existing(api, address.stream())
                : findOrCreate(api, address.stream(), configuration(topic, address, maxPayload));
        StoredTopic stored = StoredTopic.of(address, topic.kind(), info.getConfiguration(), maxPayload);
        if (address.isPart() && !info.getConfiguration().getSubjects().isEmpty()) {
            checkCaptured(api, address);
        }
        declared.put(topic.name(), stored);
        return stored;
    }

    /** The topic as it was last declared here, or else as it is now. */
    StoredTopic known(Api api, Destination topic) {
        StoredTopic stored = declared.get(topic.name());
        return stored != null ? stored : declare(api, topic, false);
    }

    void forget(Destination topic) {
        declared.remove(topic.name());
    }

    /** How many replicas a new stream gets, in words if that depends on the server. */
    String describeReplicas() {
        return replicas.isPresent()
                ? Long.toString(replicas.getAsLong())
                : CLUSTER_REPLICAS + " in a cluster, otherwise 1";
    }

    StreamInfo findOrCreate(Api api, String stream, StreamConfiguration.Builder config) {
        return Faults.find(api.stream(stream)).orElseGet(() -> {
            config.name(stream).storageType(StorageType.File);
            try {
                return create(api, config);
            } catch (TransportException e) {
                boolean declined = e.fault() == Fault.REFUSED || Faults.FULL.contains(Faults.code(e));
                if (!declined || !(e.getCause() instanceof JetStreamApiException cause)) {
                    throw e;
                }
                // Another process may have won a race, with another layout.
                return Faults.find(api.stream(stream)).orElseThrow(() -> refused(api, config.build(), cause));
            }
        });
    }

    static StreamInfo existing(Api api, String stream) {
        try {
            return Faults.await(api.stream(stream));
        } catch (TransportException e) {
            if (e.fault() != Fault.MISSING) {
                throw e;
            }
            String message =
                    "The stream %s does not exist, and may not be created here. Create it, declare its topic and groups from a process with provision=true, or set topicWait to wait for it."
                            .formatted(Text.printable(stream));
            throw failure(Fault.MISSING, stream, message, requireNonNull(e.getCause()));
        }
    }

    private StreamInfo create(Api api, StreamConfiguration.Builder config) {
        try {
            return Faults.await(api.createStream(
                    config.replicas((int) replicas.orElse(CLUSTER_REPLICAS)).build()));
        } catch (TransportException e) {
            if (Faults.code(e) != Faults.NOT_CLUSTERED || replicas.isPresent()) {
                throw e;
            }
            return Faults.await(api.createStream(config.replicas(1).build()));
        }
    }

    /**
     * A topic has limits retention, since interest retention confirms and discards what no group wants yet. The kinds
     * that have one group are work queues, from which the server removes what is acknowledged.
     */
    static StreamConfiguration.Builder configuration(Destination topic, Address address, int maxPayload) {
        List<String> subjects = topic.keyed()
                ? IntStream.range(0, topic.partitions())
                        .mapToObj(address::partitionSubject)
                        .toList()
                : List.of(address.subject());
        StreamConfiguration.Builder config = StreamConfiguration.builder()
                .description(StoredTopic.description(topic))
                .subjects(subjects)
                .discardPolicy(DiscardPolicy.New);
        if (topic.kind() == Kind.TOPIC) {
            // So that the server also refuses other producers what could not become a dead letter.
            return config.maximumMessageSize(StoredTopic.room(Kind.TOPIC, maxPayload));
        }
        return config.retentionPolicy(RetentionPolicy.WorkQueue)
                .maxAge(topic.kind() == Kind.REQUESTS ? REQUEST_AGE : Duration.ZERO);
    }

    private static void checkCaptured(Api api, Address address) {
        if (!api.streamNames(address.subject()).contains(address.stream())) {
            throw new ConfigurationException("The stream %s does not take the subject %s. Correct the binding."
                    .formatted(quote(address.stream()), quote(address.subject())));
        }
    }

    private static TransportException refused(Api api, StreamConfiguration config, JetStreamApiException cause) {
        String remedy = "Check the account's JetStream limits, and " + REPLICATION_FACTOR + ".";
        if (cause.getApiErrorCode() == Faults.SUBJECTS_OVERLAP) {
            String subject = config.getSubjects().get(0);
            String other = api.streamNames(subject).stream().findFirst().orElse("STREAM");
            remedy = "To use the stream that has the subject, bind the topic to %s/%s."
                    .formatted(Text.printable(other), subject);
        }
        String message = "NATS refused to create the stream %s: %s. %s"
                .formatted(quote(config.getName()), Faults.words(cause), remedy);
        return failure(Fault.REFUSED, config.getName(), message, cause);
    }

    private static TransportException failure(Fault fault, String stream, String message, Throwable cause) {
        return new TransportException(fault, message, new JetStreamStreamException(stream, message, cause));
    }
}
