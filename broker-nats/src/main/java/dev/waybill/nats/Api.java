package dev.waybill.nats;

import static dev.waybill.spi.Text.quote;
import static io.nats.client.support.JsonValueUtils.readArray;
import static io.nats.client.support.JsonValueUtils.readLong;
import static io.nats.client.support.JsonValueUtils.readStringList;
import static io.nats.client.support.JsonValueUtils.readValue;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import io.nats.client.JetStreamApiException;
import io.nats.client.JetStreamStatusException;
import io.nats.client.Message;
import io.nats.client.api.ConsumerInfo;
import io.nats.client.api.StreamConfiguration;
import io.nats.client.api.StreamInfo;
import io.nats.client.impl.Headers;
import io.nats.client.support.JsonParseException;
import io.nats.client.support.JsonParser;
import io.nats.client.support.JsonValue;
import io.nats.client.support.JsonValueUtils;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * JetStream's requests over one link. Unlike the client's own, they can be pipelined, and they fail at once when the
 * link ends or a right is missing. Each future fails with a {@link TransportException}.
 */
record Api(Link link, Duration timeout) {
    static final String PREFIX = "$JS.API.";
    private static final String SEQUENCE = "\"seq\":";

    /** The same with less patience. */
    Api within(Duration limit) {
        return new Api(link, Collections.min(List.of(timeout, limit)));
    }

    CompletableFuture<JsonValue> account() {
        return call("reach JetStream", "INFO", "");
    }

    CompletableFuture<StreamInfo> stream(String stream) {
        return info(stream, "");
    }

    /** The subjects that match a filter and have a message. */
    CompletableFuture<Set<String>> subjects(String stream, String filter) {
        return info(stream, json(Map.of("subjects_filter", filter)))
                .thenApply(
                        info -> Set.copyOf(info.getStreamState().getSubjectMap().keySet()));
    }

    /** Blocks for the streams that take any of some subjects, or for all if that is empty. */
    List<String> streamNames(String subjects) {
        List<String> names = new ArrayList<>();
        while (true) {
            JsonValue page = Faults.await(call(
                    "look for streams", "STREAM.NAMES", json(Map.of("subject", subjects, "offset", names.size()))));
            if (!names.addAll(readStringList(page, "streams")) || names.size() >= readLong(page, "total", 0)) {
                return names;
            }
        }
    }

    CompletableFuture<JsonValue> deleteStream(String stream) {
        return call("delete the stream " + quote(stream), "STREAM.DELETE." + stream, "");
    }

    CompletableFuture<StreamInfo> createStream(StreamConfiguration config) {
        String stream = config.getName();
        return send("STREAM.CREATE." + stream, config.toJson()).thenApply(answer -> {
            read("create the stream " + quote(stream), answer);
            return new StreamInfo(answer);
        });
    }

    /** Removes the messages before a sequence number, which must be above 1: there the server would remove all. */
    CompletableFuture<JsonValue> purgeBefore(String stream, long sequence) {
        return call("trim the stream " + quote(stream), "STREAM.PURGE." + stream, json(Map.of("seq", sequence)));
    }

    CompletableFuture<JsonValue> lastMessage(String stream, String subject) {
        return message(stream, Map.of("last_by_subj", subject));
    }

    CompletableFuture<JsonValue> nextMessage(String stream, String filter, long from) {
        return message(stream, Map.of("next_by_subj", filter, "seq", from));
    }

    CompletableFuture<JsonValue> deleteMessage(String stream, long sequence) {
        return call(
                "delete from the stream " + quote(stream),
                "STREAM.MSG.DELETE." + stream,
                json(Map.of("seq", sequence, "no_erase", true)));
    }

    /** Stores a message, and gives its sequence number. */
    CompletableFuture<Long> store(String subject, @Nullable Headers headers, byte @Nullable [] body) {
        return link.request(subject, headers, body, timeout).thenApply(answer -> sequenceOf(subject, answer));
    }

    CompletableFuture<ConsumerInfo> consumer(String stream, String consumer) {
        return call("find " + describe(stream, consumer), "CONSUMER.INFO." + stream + "." + consumer, "")
                .thenApply(ConsumerInfo::new);
    }

    /** Blocks for every consumer of a stream, and throws if the server cannot tell of them all. */
    List<ConsumerInfo> consumers(String stream) {
        String action = "list the consumers of " + quote(stream);
        List<ConsumerInfo> all = new ArrayList<>();
        long total = -1;
        do {
            JsonValue page = Faults.await(call(action, "CONSUMER.LIST." + stream, json(Map.of("offset", all.size()))));
            List<JsonValue> listed = readArray(page, "consumers");
            boolean changed = total >= 0 && total != readLong(page, "total", 0);
            total = readLong(page, "total", 0);
            if (changed
                    || (listed.isEmpty() && total > 0)
                    || !readStringList(page, "missing").isEmpty()) {
                throw new TransportException(
                        Fault.UNAVAILABLE, "Could not " + action + ": some are offline, or are changing. Try again.");
            }
            listed.forEach(consumer -> all.add(new ConsumerInfo(consumer)));
        } while (all.size() < total);
        return all;
    }

    /** Creates a durable consumer, or replaces its configuration. */
    CompletableFuture<ConsumerInfo> putConsumer(String stream, String consumer, Map<String, ?> config) {
        return put("set up " + describe(stream, consumer), "DURABLE.CREATE." + stream + "." + consumer, stream, config);
    }

    CompletableFuture<ConsumerInfo> createEphemeral(String stream, Map<String, ?> config) {
        return put("read the stream " + quote(stream), "CREATE." + stream, stream, config);
    }

    CompletableFuture<JsonValue> deleteConsumer(String stream, String consumer) {
        return call("delete " + describe(stream, consumer), "CONSUMER.DELETE." + stream + "." + consumer, "");
    }

    /** Blocks until none of the consumers exists, and returns how many did. */
    int deleteConsumers(String stream, List<String> consumers) {
        return (int) consumers.stream().map(consumer -> deleteConsumer(stream, consumer)).toList().stream()
                .map(Faults::find)
                .filter(Optional::isPresent)
                .count();
    }

    static String pullSubject(String stream, String consumer) {
        return PREFIX + "CONSUMER.MSG.NEXT." + stream + "." + consumer;
    }

    static String describe(String stream, String consumer) {
        return "the consumer %s of the stream %s".formatted(quote(consumer), quote(stream));
    }

    /** The sequence number in a stream's answer to a publish, or else throws why there is none. */
    static long sequenceOf(String subject, Message answer) {
        if (answer.isStatusMessage()) {
            throw new TransportException(
                    Fault.MISSING,
                    "No stream takes the subject %s: it has been deleted, or has no leader.".formatted(quote(subject)));
        }
        // The usual answer is {"stream":"name", "seq":1}, and parsing it in full would slow every publish.
        String text = new String(answer.getData(), ISO_8859_1);
        int digits = text.lastIndexOf(':') + 1;
        if (text.startsWith("{\"stream\":") && text.startsWith(SEQUENCE, digits - SEQUENCE.length())) {
            try {
                return Long.parseLong(text, digits, text.length() - 1, 10);
            } catch (NumberFormatException | IndexOutOfBoundsException e) {
                // Laid out otherwise, so the parser decides.
            }
        }
        JsonValue body = parse(answer);
        if (readValue(body, "error") != null) {
            read("store on " + quote(subject), answer);
        }
        long sequence = readLong(body, "seq", 0);
        if (sequence == 0) {
            throw new TransportException(
                    Fault.OUTCOME_UNKNOWN, "Something other than a stream answered on " + quote(subject) + ".");
        }
        return sequence;
    }

    private CompletableFuture<StreamInfo> info(String stream, String request) {
        return send("STREAM.INFO." + stream, request).thenApply(answer -> {
            read("find the stream " + quote(stream), answer);
            return new StreamInfo(answer);
        });
    }

    private CompletableFuture<JsonValue> message(String stream, Map<String, ?> request) {
        return call("read the stream " + quote(stream), "STREAM.MSG.GET." + stream, json(request))
                .thenApply(answer -> readValue(answer, "message"));
    }

    private CompletableFuture<ConsumerInfo> put(String action, String verb, String stream, Map<String, ?> config) {
        return call(action, "CONSUMER." + verb, json(Map.of("stream_name", stream, "config", tree(config))))
                .thenApply(ConsumerInfo::new);
    }

    private CompletableFuture<JsonValue> call(String action, String verb, String request) {
        return send(verb, request).thenApply(answer -> read(action, answer));
    }

    private CompletableFuture<Message> send(String verb, String request) {
        return link.request(PREFIX + verb, null, request.getBytes(UTF_8), timeout);
    }

    private static JsonValue read(String action, Message answer) {
        if (answer.isStatusMessage()) {
            throw Faults.noJetStream(new JetStreamStatusException(answer.getStatus()));
        }
        JsonValue body = parse(answer);
        if (readValue(body, "error") != null) {
            throw Faults.of(action, new JetStreamApiException(requireNonNull(new ConsumerInfo(body).getErrorObject())));
        }
        return body;
    }

    private static JsonValue parse(Message answer) {
        try {
            return JsonParser.parse(answer.getData());
        } catch (JsonParseException e) {
            return JsonValue.EMPTY_MAP;
        }
    }

    static String json(Map<String, ?> fields) {
        return tree(fields).toJson();
    }

    private static JsonValue tree(Map<String, ?> fields) {
        JsonValueUtils.MapBuilder tree = JsonValueUtils.mapBuilder();
        fields.forEach((name, value) -> tree.put(name, (Object) value));
        return tree.toJsonValue();
    }
}
