package dev.waybill.core.topology;

import dev.waybill.Topic;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.NativeNames;
import java.util.Map;
import java.util.regex.Pattern;

/** Maps the application's names to the broker's, one to one. This is part of the stored format. */
public final class Names {

    private static final int REQUEST_PARTITIONS = 8;
    private static final Pattern PLAIN = Pattern.compile("[A-Za-z0-9-]+");
    private static final Pattern ILLEGAL = Pattern.compile("[^A-Za-z0-9._-]");

    private final Map<String, String> topicBindings;
    private final Map<String, String> groupBindings;
    private final int maxLength;

    /** Names under these bindings, for a broker with that limit. */
    public Names(Map<String, String> topicBindings, Map<String, String> groupBindings, int maxLength) {
        this.topicBindings = topicBindings;
        this.groupBindings = groupBindings;
        this.maxLength = maxLength;
    }

    /** An application's topic. */
    public Destination topic(Topic<?> topic) {
        return new Destination(bound(topicBindings, topic.name()), Kind.TOPIC, topic.isKeyed(), topic.partitions());
    }

    /** An application's group. */
    public String group(String group) {
        return bound(groupBindings, group);
    }

    /** A group's dead letters, which a group of the same name as this topic holds. */
    public Destination deadLetters(String topic, String group) {
        return new Destination(derived("waybill.dead.", topic, group), Kind.DEAD_LETTERS, false, 1);
    }

    /** Where messages for one group alone are sent. */
    public Destination redeliveries(String topic, String group) {
        return new Destination(derived("waybill.redeliver.", topic, group), Kind.REDELIVERIES, false, 1);
    }

    /** An endpoint's requests, which a group of the same name as this topic shares. */
    public Destination requests(String endpoint) {
        return new Destination(fitted("waybill.requests." + endpoint), Kind.REQUESTS, false, REQUEST_PARTITIONS);
    }

    /** The reply inbox of a caller. */
    public Destination inbox(String caller) {
        return new Destination(fitted("waybill.replies." + caller), Kind.REPLIES, false, 1);
    }

    private String bound(Map<String, String> bindings, String name) {
        String binding = bindings.get(name);
        return binding != null ? binding : fitted(name);
    }

    /**
     * Joins native names, so that bindings which part two environments part their dead letters too. The last dot says
     * where the group starts, unless the group has dots, or underscores, which Kafka takes for dots; then a hash does.
     */
    private String derived(String prefix, String topic, String group) {
        String nativeTopic = bound(topicBindings, topic);
        String nativeGroup = group(group);
        String name = prefix + nativeTopic + "." + nativeGroup;
        boolean plain =
                PLAIN.matcher(nativeGroup).matches() && !ILLEGAL.matcher(name).find();
        return plain
                ? fitted(name)
                : NativeNames.hashed(
                        ILLEGAL.matcher(name).replaceAll("-"), nativeTopic + "\n" + nativeGroup, maxLength);
    }

    private String fitted(String name) {
        return NativeNames.fitted(name, maxLength);
    }
}
