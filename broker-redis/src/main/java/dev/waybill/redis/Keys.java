package dev.waybill.redis;

import java.util.List;
import java.util.stream.IntStream;

/** The names of one topic's keys, which all fall in one cluster slot. This is part of the stored format. */
final class Keys {
    /** The list of topics, which is the one key that belongs to them all. */
    static final String TOPICS = "waybill:topics";

    private final String topic;
    private final String prefix;

    Keys(String topic) {
        this.topic = topic;
        // A bound name may have a hash tag of its own, which then picks the slot.
        int open = topic.indexOf('{');
        int close = open < 0 ? -1 : topic.indexOf('}', open);
        this.prefix = close > open + 1
                ? "waybill:" + topic.substring(open, close + 1) + topic + ":"
                : "waybill:{" + topic + "}:";
    }

    static String strike(String name) {
        return "waybill:strike:" + name;
    }

    /** How all but the plain stream start. */
    String prefix() {
        return prefix;
    }

    /** The one stream of a topic that was not created keyed. */
    String plainStream() {
        return topic;
    }

    List<String> partitions(int count) {
        return IntStream.range(0, count)
                .mapToObj(partition -> prefix + partition)
                .toList();
    }

    String layout() {
        return prefix + "layout";
    }

    String members(String group) {
        return prefix + "members:" + group;
    }

    String owners(String group) {
        return prefix + "owners:" + group;
    }

    String readers() {
        return prefix + "readers";
    }
}
