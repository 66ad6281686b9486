package dev.waybill.cli;

import dev.waybill.BrokerAccessException;
import dev.waybill.Codec;
import dev.waybill.MessageBroker;
import dev.waybill.Topic;
import dev.waybill.TopicDescription;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The topic that {@code publish} sends to. Its keying is the broker's, or else that of the first message. */
final class Target {
    private final String name;
    private final Codec<byte[]> codec;
    private final Screen screen;
    private Optional<Boolean> keyed = Optional.empty();
    private Optional<String> nearestIfNew = Optional.empty();
    private @Nullable Topic<byte[]> topic;
    private boolean warned;

    Target(MessageBroker broker, String name, Codec<byte[]> codec, Screen screen) {
        this.name = name;
        this.codec = codec;
        this.screen = screen;
        Inventory inventory = new Inventory(broker);
        try {
            Optional<TopicDescription> found = inventory.find(name);
            keyed = found.flatMap(TopicDescription::keyed);
            nearestIfNew = found.isPresent() ? Optional.empty() : Optional.of(inventory.nearestTopic(name));
        } catch (BrokerAccessException mayOnlySend) {
            screen.warn("Cannot look at " + name + ", so it is taken as keyed only if the first message has a key.");
        }
    }

    Topic<byte[]> forPayload(boolean hasKey) {
        Topic<byte[]> chosen = choose(hasKey);
        if (chosen.isKeyed() != hasKey) {
            throw Failure.usage(
                    hasKey
                            ? "The topic " + name + " is unkeyed, so a key would give no order. Leave the key out."
                            : "The topic " + name + " is keyed. Add --key or --key-field.");
        }
        return chosen;
    }

    /** A record goes as it is, since another producer's message may have a key or none on any topic. */
    Topic<byte[]> forRecord(boolean hasKey) {
        Topic<byte[]> chosen = choose(hasKey);
        if (hasKey && !chosen.isKeyed() && !warned) {
            warned = true;
            screen.warn("The topic " + name + " is unkeyed, so the records keep their keys but not their order.");
        }
        return chosen;
    }

    private Topic<byte[]> choose(boolean hasKey) {
        if (topic == null) {
            topic = Inventory.bytes(name, keyed.orElse(hasKey)).codec(codec);
            nearestIfNew.ifPresent(nearest -> screen.note(
                    "The topic %s is new, and will be %s.%s".formatted(name, hasKey ? "keyed" : "unkeyed", nearest)));
        }
        return topic;
    }
}
