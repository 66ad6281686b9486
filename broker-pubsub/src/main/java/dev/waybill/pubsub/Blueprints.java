package dev.waybill.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.pubsub.v1.ExpirationPolicy;
import com.google.pubsub.v1.Subscription;
import com.google.pubsub.v1.Topic;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Layout.Keying;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;

/** The settings of the topics and subscriptions that Waybill creates. This is part of the stored format. */
final class Blueprints {
    private static final String KEYING = "waybill-keying";
    private static final String GROUP = "waybill-group-";

    // Pub/Sub's own limits, and the emulator's.
    private static final int LONGEST_LABEL = 63;
    private static final Duration SHORTEST_RETENTION = Duration.ofMinutes(10);
    private static final Duration LONGEST_RETENTION = Duration.ofDays(31);
    private static final Duration LONGEST_EMULATED_RETENTION = Duration.ofDays(7);
    private static final Duration SOONEST_EXPIRY = Duration.ofDays(1);

    private final Names names;
    private final Duration longestRetention;

    Blueprints(Names names, boolean emulated) {
        this.names = names;
        this.longestRetention = emulated ? LONGEST_EMULATED_RETENTION : LONGEST_RETENTION;
    }

    static Topic topic(String name, Destination wanted) {
        return Topic.newBuilder()
                .setName(name)
                .putLabels(KEYING, wanted.keyed() ? "keyed" : "unkeyed")
                .build();
    }

    static Keying keying(Topic topic) {
        return switch (topic.getLabelsOrDefault(KEYING, "")) {
            case "keyed" -> Keying.KEYED;
            case "unkeyed" -> Keying.UNKEYED;
            default -> Keying.ADOPTED;
        };
    }

    /** A group's subscription, which never expires. Where its name hides the group's, labels spell that in hex. */
    Subscription group(Destination topic, String group) {
        String name = names.subscription(topic, group);
        Duration retention = topic.kind() == Destination.Kind.REQUESTS ? SHORTEST_RETENTION : longestRetention;
        Subscription.Builder subscription = subscription(name, topic, retention, ExpirationPolicy.getDefaultInstance());
        if (topic.kind() == Destination.Kind.TOPIC
                && !names.groupOf(topic, name).equals(Optional.of(group))) {
            String hex = HexFormat.of().formatHex(group.getBytes(UTF_8));
            for (int from = 0; from < hex.length(); from += LONGEST_LABEL) {
                subscription.putLabels(
                        GROUP + from / LONGEST_LABEL,
                        hex.substring(from, Math.min(hex.length(), from + LONGEST_LABEL)));
            }
        }
        return subscription.build();
    }

    /** The group that a subscription's labels spell; empty text if they spell none. */
    static String labelledGroup(Subscription subscription) {
        StringBuilder hex = new StringBuilder();
        for (int piece = 0; subscription.containsLabels(GROUP + piece); piece++) {
            hex.append(subscription.getLabelsOrThrow(GROUP + piece));
        }
        return hex.toString().matches("(?:[0-9a-f]{2})*+")
                ? new String(HexFormat.of().parseHex(hex), UTF_8)
                : "";
    }

    /** One receiver's own subscription, under a fresh name. It expires if its process dies. */
    Subscription privateCopy(Destination topic) {
        Duration retention =
                topic.kind() == Destination.Kind.REPLIES ? SHORTEST_RETENTION : SOONEST_EXPIRY.dividedBy(2);
        ExpirationPolicy soon =
                ExpirationPolicy.newBuilder().setTtl(proto(SOONEST_EXPIRY)).build();
        return subscription(names.privateSubscription(topic), topic, retention, soon)
                .build();
    }

    private Subscription.Builder subscription(
            String name, Destination topic, Duration retention, ExpirationPolicy expiry) {
        return Subscription.newBuilder()
                .setName(name)
                .setTopic(names.topic(topic))
                .setAckDeadlineSeconds((int) Leases.SHORTEST.toSeconds())
                .setEnableMessageOrdering(topic.keyed())
                .setMessageRetentionDuration(proto(retention))
                .setExpirationPolicy(expiry);
    }

    private static com.google.protobuf.Duration proto(Duration duration) {
        return com.google.protobuf.Duration.newBuilder()
                .setSeconds(duration.toSeconds())
                .build();
    }
}
