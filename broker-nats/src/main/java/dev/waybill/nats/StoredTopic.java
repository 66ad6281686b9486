package dev.waybill.nats;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.ConfigurationException;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Layout.Keying;
import dev.waybill.spi.Ownership;
import io.nats.client.api.RetentionPolicy;
import io.nats.client.api.StreamConfiguration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A topic as its stream records it.
 *
 * @param maxBytes the most bytes of headers and body in one message
 */
record StoredTopic(
        Address address, Kind kind, StreamConfiguration config, Keying keying, int partitions, int maxBytes) {
    /** What a topic's messages leave free for their dead letters' headers, which may grow in encoding. */
    private static final int RESERVE = 32 << 10;

    static final int LEAST_PAYLOAD = 2 * RESERVE;

    private static final String UNKEYED = "waybill: unkeyed";
    private static final Pattern KEYED = Pattern.compile("waybill: keyed, partitions=([1-9][0-9]{0,5})");

    static StoredTopic of(Address address, Kind kind, StreamConfiguration config, int maxPayload) {
        String description = address.isPart() ? "" : requireNonNullElse(config.getDescription(), "");
        Matcher keyed = KEYED.matcher(description);
        Keying keying = keyed.matches() ? Keying.KEYED : description.equals(UNKEYED) ? Keying.UNKEYED : Keying.ADOPTED;
        int partitions = keying == Keying.KEYED ? Integer.parseInt(keyed.group(1)) : 1;
        int limit = config.getMaximumMessageSize() > 0 ? config.getMaximumMessageSize() : maxPayload;
        return new StoredTopic(address, kind, config, keying, partitions, Math.min(limit, room(kind, maxPayload)));
    }

    static String description(Destination topic) {
        return topic.keyed() ? "waybill: keyed, partitions=" + topic.partitions() : UNKEYED;
    }

    /** The largest message that a topic of that kind can take from a server with that limit. */
    static int room(Kind kind, int maxPayload) {
        return kind == Kind.TOPIC ? maxPayload - RESERVE : maxPayload;
    }

    Layout layout() {
        return new Layout(keying, partitions, maxBytes - MessageFormat.OVERHEAD);
    }

    String stream() {
        return address.stream();
    }

    boolean isPartitioned() {
        return keying == Keying.KEYED;
    }

    /** The subject to publish to. */
    String subject(int partition) {
        List<String> subjects = filter(partition).map(List::of).orElse(config.getSubjects());
        if (subjects.size() != 1 || !Address.isLiteral(subjects.get(0))) {
            throw new ConfigurationException(
                    "Publishing to the stream %s needs one subject with no wildcard, not %s. Bind the topic to %s/subject."
                            .formatted(quote(stream()), quote(String.join(" ", subjects)), stream()));
        }
        return subjects.get(0);
    }

    /** What a partition's consumers read; empty for the whole of somebody else's stream. */
    Optional<String> filter(int partition) {
        if (isPartitioned()) {
            return Optional.of(address.partitionSubject(partition));
        }
        return keying == Keying.UNKEYED || address.isPart() ? Optional.of(address.subject()) : Optional.empty();
    }

    /** Whether Waybill removes what every group has settled. */
    boolean isTrimmed() {
        return keying != Keying.ADOPTED && config.getRetentionPolicy() == RetentionPolicy.Limits;
    }

    /** Whether the topic is all of its stream, and a limit of the stream's may remove what a group still needs. */
    boolean mayOvertake() {
        return !address.isPart()
                && config.getRetentionPolicy() == RetentionPolicy.Limits
                && (!config.getMaxAge().isZero() || config.getMaxBytes() > 0 || config.getMaxMsgs() > 0);
    }

    /** Says that messages are gone, for {@link Ownership#trimmed}. */
    String removed(long first, long last) {
        return "The stream %s removed its messages %d to %d before they were read.".formatted(stream(), first, last);
    }
}
