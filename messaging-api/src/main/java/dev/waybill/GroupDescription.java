package dev.waybill;

import java.util.OptionalInt;

/**
 * A durable group on one topic.
 *
 * @param topic the topic's name
 * @param name the group's name
 * @param state whether it is running
 * @param members how many instances it has, where the broker says
 */
public record GroupDescription(String topic, String name, State state, OptionalInt members) {
    /** Whether a group is running. */
    public enum State {
        /** It has an instance, though that may be paused, or dead for a few seconds. */
        RUNNING,
        /** It has none, and the broker keeps its messages. */
        STOPPED,
        /** The broker does not say. */
        UNKNOWN
    }
}
