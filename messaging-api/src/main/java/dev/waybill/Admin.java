package dev.waybill;

import java.util.List;

/**
 * Manages topics and groups. Every call blocks, for the connect timeout at most per resource. Names are those in the
 * code, so bindings apply. A topic or group that is absent is a {@link ConfigurationException}, unless a call says
 * otherwise.
 */
public interface Admin {
    /**
     * Makes sure that the topic and the groups exist, so that messages are kept for groups that are not running yet. A
     * new group starts at the oldest message held. It may be repeated. With provisioning off it creates nothing, and
     * fails if the topic or a group is missing.
     */
    void declare(Topic<?> topic, String... groups);

    /** Makes sure that an endpoint's requests have somewhere to go, and so have replies to instances of this name. */
    default void declare(Endpoint<?, ?> endpoint) {
        declare(List.of(new Need.Request(endpoint), new Need.Respond(endpoint)));
    }

    /**
     * Makes sure that every resource exists that {@link BrokerBuilder#plan} would list for an instance of this name.
     */
    void declare(List<? extends Need> needs);

    /** The application's topics, by name, without those that Waybill derives. */
    List<String> topics();

    /** A topic's layout. */
    TopicDescription describe(String topic);

    /** Every topic's groups, by topic and name. */
    List<GroupDescription> groups();

    /** A topic's groups, by name. */
    List<GroupDescription> groups(String topic);

    /** How far a group is behind. */
    Lag lag(String topic, String group);

    /**
     * Moves a stopped group to either end of what the broker holds, or to a time. A time past the end means the end.
     * Its dead letters and durable retries stay as they are.
     *
     * @throws ConfigurationException if the group is running
     * @throws MessagingNotSupportedException without {@link Capability#SEEK}
     */
    void seek(String topic, String group, StartAt to);

    /**
     * Moves a stopped group in the given partitions, so that it next reads the first message at or after each position.
     * One past the end means the end.
     *
     * @throws ConfigurationException if the group is running, or a partition is absent or named twice
     * @throws MessagingNotSupportedException without {@link Capability#SEEK_TO_POSITION}
     */
    void seek(String topic, String group, List<Position> to);

    /**
     * Removes a partition's messages before a position, for every group, whether or not they are settled.
     *
     * @throws MessagingNotSupportedException without {@link Capability#DELETE_RECORDS}
     */
    void deleteRecords(String topic, Position before);

    /**
     * Removes a stopped group from a topic, with its dead letters and whatever it has not settled.
     *
     * @throws ConfigurationException if the broker says that the group is running
     */
    void deleteGroup(String topic, String group);

    /**
     * Removes a topic with its messages, delayed ones too, and its groups as {@link #deleteGroup} does. A service that
     * still uses it creates it again, unless its provisioning is off.
     *
     * @throws ConfigurationException if the broker says that one of its groups is running
     */
    void deleteTopic(String topic);
}
