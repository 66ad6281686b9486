package dev.waybill.rabbitmq;

import dev.waybill.spi.NativeNames;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The names of what the adapter adds to a virtual host. This is part of the stored format. Colons join the parts, since
 * no topic's or group's name has one.
 */
final class Names {
    static final int LONGEST = 255;

    /** How much of a name is sure to be left before its hash. */
    private static final int UNCUT = LONGEST - 17;

    private static final Pattern PLAIN = Pattern.compile("[A-Za-z0-9._-]+");

    private Names() {}

    /** The exchange whose existence records a fact about a topic's layout. */
    static String layout(String topic, String fact) {
        return join("layout", topic, fact);
    }

    /** The queue that is held while a topic is created. */
    static String lock(String topic) {
        return join("lock", topic);
    }

    /** The queue that has a consumer while a topic's queues are created. */
    static String creating(String topic) {
        return join("creating", topic);
    }

    static String group(String topic, String group) {
        return join("group", topic, group);
    }

    static String partition(String topic, String group, int partition) {
        return join("group", topic, group, Integer.toString(partition));
    }

    /** The exchange that exists while a topic has a group. */
    static String anyGroup(String topic) {
        return join("groups", topic);
    }

    /** The exchange that exists while a topic has a broadcast. */
    static String anyBroadcast(String topic) {
        return join("broadcasts", topic);
    }

    static String newBroadcast(String topic) {
        return join("broadcast", topic, UUID.randomUUID().toString());
    }

    static String members(String topic, String group) {
        return join("members", topic, group);
    }

    static String claim(String topic, String group, int number) {
        return join("claim", topic, group, Integer.toString(number));
    }

    static String strikes(String counter) {
        return join("strikes", counter);
    }

    static String newThrowaway() {
        return join("throwaway", UUID.randomUUID().toString());
    }

    /** The queue that is used in place of one whose node is down. */
    static String standIn(String queue, int number) {
        return NativeNames.fitted(queue + "~" + number, LONGEST);
    }

    /** For a plan: every stand-in of a queue. */
    static String anyStandIn(String queue) {
        return startingWith(queue + "~");
    }

    /** For a plan: every name of a kind that has these parts and more. */
    static String anyOf(String kind, String... parts) {
        return startingWith(
                readable("waybill." + kind + "." + String.join(":", parts) + (parts.length > 0 ? ":" : "")));
    }

    private static String startingWith(String start) {
        return start.substring(0, Math.min(start.length(), UNCUT)) + "*";
    }

    private static String readable(String name) {
        return name.replaceAll("[^A-Za-z0-9.:_-]", "-");
    }

    /** A bound name may hold anything, so then a hash keeps the whole apart. */
    private static String join(String kind, String... parts) {
        String name = "waybill." + kind + "." + String.join(":", parts);
        return Stream.of(parts).allMatch(PLAIN.asMatchPredicate())
                ? NativeNames.fitted(name, LONGEST)
                : NativeNames.hashed(readable(name), String.join("\n", parts), LONGEST);
    }
}
