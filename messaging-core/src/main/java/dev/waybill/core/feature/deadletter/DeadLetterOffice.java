package dev.waybill.core.feature.deadletter;

import dev.waybill.DeadLetters;
import dev.waybill.MessageBroker;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.core.handle.Services;
import dev.waybill.spi.Destination;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Gives out each group's dead letters, and lets one call at a time go through them. */
public final class DeadLetterOffice {
    private final Services services;
    private final ConcurrentMap<String, Lock> locks = new ConcurrentHashMap<>();

    /** The office of one engine. */
    public DeadLetterOffice(Services services) {
        this.services = services;
    }

    /** See {@link MessageBroker#deadLetters}. */
    public DeadLetters of(String topic, String group) {
        Topic<byte[]> checkedTopic = Topic.bytes(topic);
        String checkedGroup = SubscribeOptions.group(group).group().orElseThrow();
        Destination letters = services.names().deadLetters(topic, group);
        return new GroupDeadLetters(
                services,
                checkedTopic,
                checkedGroup,
                letters,
                locks.computeIfAbsent(letters.name(), name -> new ReentrantLock()));
    }
}
