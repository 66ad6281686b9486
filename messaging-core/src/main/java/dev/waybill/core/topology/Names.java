package dev.waybill.core.topology;

import dev.waybill.ConfigurationException;
import dev.waybill.Topic;
import dev.waybill.core.config.Settings;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.NativeNames;
import dev.waybill.spi.Traits;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Maps the application's names to the broker's, one to one. This is part of the stored format. */
public final class Names {

    private static final String DELAYS = "waybill.delay.";
    private static final String RETRIES = "waybill.retry.";
    private static final int REQUEST_PARTITIONS = 8;
    private static final Pattern PLAIN = Pattern.compile("[A-Za-z0-9-]+");
    private static final Pattern ILLEGAL = Pattern.compile("[^A-Za-z0-9._-]");

    private final Map<String, String> topicBindings;
    private final Map<String, String> groupBindings;
    private final int maxLength;
    private final ConcurrentMap<Destination, Ladder> ladders = new ConcurrentHashMap<>();

    /** Names under these bindings, for a broker with that limit. */
    public Names(Map<String, String> topicBindings, Map<String, String> groupBindings, int maxLength) {
        this.topicBindings = topicBindings;
        this.groupBindings = groupBindings;
        this.maxLength = maxLength;
    }

    /** The names that an instance with these settings uses on a broker. */
    public static Names of(Settings settings, Traits broker) {
        return new Names(settings.topicBindings(), settings.groupBindings(), broker.maxNameLength());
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

    /** Where a topic's delayed messages wait. */
    public Ladder delays(Topic<?> topic) {
        String target = bound(topicBindings, topic.name());
        return ladder(
                topic(topic),
                DELAYS,
                prefix -> ILLEGAL.matcher(target).find()
                        ? NativeNames.hashed(
                                prefix + ILLEGAL.matcher(target).replaceAll("-"), prefix + target, maxLength)
                        : fitted(prefix + target));
    }

    /** Where a group's durable retries wait. */
    public Ladder retries(String topic, String group) {
        return ladder(redeliveries(topic, group), RETRIES, prefix -> derived(prefix, topic, group));
    }

    private Ladder ladder(Destination target, String prefix, UnaryOperator<String> name) {
        return ladders.computeIfAbsent(
                target,
                same -> new Ladder(
                        target,
                        IntStream.range(0, Ladder.HEIGHT)
                                .mapToObj(rung -> new Destination(
                                        name.apply(prefix + Ladder.stay(rung).toSeconds() + "s."),
                                        Kind.REDELIVERIES,
                                        false,
                                        1))
                                .toList()));
    }

    /** Whether it is a rung of a ladder. */
    static boolean isRung(Destination topic) {
        return topic.kind() == Kind.REDELIVERIES
                && (topic.name().startsWith(DELAYS) || topic.name().startsWith(RETRIES));
    }

    /** The names by which the code can reach a native topic: none for a derived one. */
    Stream<String> topicsInCode(String nativeName) {
        return inCode(topicBindings, nativeName).filter(Names::isLegal);
    }

    /** The name by which the code can reach a native group, unless a binding has given its name to another. */
    public Optional<String> groupInCode(String nativeName) {
        return inCode(groupBindings, nativeName).findFirst();
    }

    private static Stream<String> inCode(Map<String, String> bindings, String nativeName) {
        List<String> bound = bindings.keySet().stream()
                .filter(name -> nativeName.equals(bindings.get(name)))
                .sorted()
                .toList();
        return bound.isEmpty() && !bindings.containsKey(nativeName) ? Stream.of(nativeName) : bound.stream();
    }

    private static boolean isLegal(String topic) {
        try {
            return Topic.bytes(topic).name().equals(topic);
        } catch (ConfigurationException reservedOrForeign) {
            return false;
        }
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
