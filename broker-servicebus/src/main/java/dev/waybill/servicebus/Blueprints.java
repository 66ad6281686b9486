package dev.waybill.servicebus;

import static java.util.Objects.requireNonNullElse;

import com.azure.messaging.servicebus.administration.models.CreateQueueOptions;
import com.azure.messaging.servicebus.administration.models.CreateSubscriptionOptions;
import com.azure.messaging.servicebus.administration.models.CreateTopicOptions;
import com.azure.messaging.servicebus.administration.models.SubscriptionProperties;
import com.azure.messaging.servicebus.administration.models.TopicProperties;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Layout.Keying;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The settings of the entities that Waybill creates, and what their user metadata says. This is part of the stored
 * format.
 */
final class Blueprints {
    private static final String BROADCAST = "waybill broadcast";
    private static final String GROUP = "waybill group name=";
    private static final Pattern TOPIC =
            Pattern.compile("waybill (?:unkeyed|keyed partitions=([1-9][0-9]{0,4}))(?: name=(\\S+))?");

    /** The least that the service allows. */
    private static final Duration IDLE = Duration.ofMinutes(5);

    /** A pass through dead letters renews nothing, and waits a minute for those of a pass that crashed. */
    private static final Duration DEAD_LETTER_LOCK = Duration.ofSeconds(45);

    private static final Duration REQUEST_LIFE = Duration.ofMinutes(10);

    private final EntityNames names;
    private final Duration lock;

    /**
     * What a topic's metadata records.
     *
     * @param name the name that it was declared by
     */
    record Marking(Keying keying, int partitions, String name) {}

    Blueprints(EntityNames names, Duration lock) {
        this.names = names;
        this.lock = lock;
    }

    CreateTopicOptions topic(Destination topic) {
        CreateTopicOptions options = new CreateTopicOptions()
                .setOrderingSupported(true)
                .setUserMetadata((topic.keyed() ? "waybill keyed partitions=" + topic.partitions() : "waybill unkeyed")
                        + (topic.name().equals(EntityNames.folded(names.entity(topic)))
                                ? ""
                                : " name=" + topic.name()));
        return topic.kind() == Kind.REQUESTS ? options.setDefaultMessageTimeToLive(REQUEST_LIFE) : options;
    }

    /** Empty for a topic that someone else made. */
    static Optional<Marking> marking(TopicProperties topic) {
        Matcher parts = TOPIC.matcher(requireNonNullElse(topic.getUserMetadata(), ""));
        if (!parts.matches()) {
            return Optional.empty();
        }
        String name = requireNonNullElse(parts.group(2), topic.getName());
        return Optional.of(
                parts.group(1) == null
                        ? new Marking(Keying.UNKEYED, 1, name)
                        : new Marking(Keying.KEYED, Integer.parseInt(parts.group(1)), name));
    }

    CreateSubscriptionOptions group(Destination topic, String group) {
        return subscription(GROUP + group)
                .setLockDuration(topic.kind() == Kind.DEAD_LETTERS ? DEAD_LETTER_LOCK : lock)
                .setSessionRequired(topic.keyed())
                .setDeadLetteringOnMessageExpiration(topic.kind() != Kind.REQUESTS);
    }

    /** The group that it was made for; empty for a subscription that someone else made. */
    static Optional<String> groupOf(SubscriptionProperties subscription) {
        return Optional.ofNullable(subscription.getUserMetadata())
                .filter(metadata -> metadata.startsWith(GROUP))
                .map(metadata -> metadata.substring(GROUP.length()));
    }

    CreateSubscriptionOptions broadcast() {
        return subscription(BROADCAST).setAutoDeleteOnIdle(IDLE);
    }

    static boolean isBroadcast(SubscriptionProperties subscription) {
        return BROADCAST.equals(subscription.getUserMetadata());
    }

    CreateQueueOptions inbox() {
        return new CreateQueueOptions()
                .setLockDuration(lock)
                .setAutoDeleteOnIdle(IDLE)
                .setDefaultMessageTimeToLive(IDLE);
    }

    static CreateQueueOptions strikes() {
        return new CreateQueueOptions().setSessionRequired(true).setLockDuration(Duration.ofSeconds(5));
    }

    private CreateSubscriptionOptions subscription(String metadata) {
        return new CreateSubscriptionOptions()
                .setLockDuration(lock)
                .setMaxDeliveryCount(Integer.MAX_VALUE)
                .setUserMetadata(metadata);
    }
}
