package dev.waybill.testservers.servicebus;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** All that outlives a connection: the entities, the keys, the clock and the injected faults. */
final class Namespace {
    private static final String DEAD_LETTER_QUEUE = "/$deadletterqueue";
    private static final int MAX_QUEUES_AND_TOPICS = 10_000;
    private static final int MAX_SUBSCRIPTIONS = 2000;

    final Timeline timeline = new Timeline();
    final Keys keys = new Keys();
    final Faults faults = new Faults();

    private final Map<String, Entity> entities = new TreeMap<>();
    private final Map<Entity, Timeline.Timer> idleChecks = new HashMap<>();
    private int queuesAndTopics;

    /** In the order of their folded paths. */
    Collection<Entity> all() {
        return entities.values();
    }

    Optional<Entity> find(String path) {
        return Optional.ofNullable(entities.get(Names.fold(path)));
    }

    Entity get(String path) {
        return find(path).orElseThrow(() -> Refusal.notFound(path));
    }

    Topic topic(String path) {
        if (get(path) instanceof Topic topic) {
            return topic;
        }
        throw Refusal.notFound(path);
    }

    /** The entity that an address belongs to, which may be that of its dead-letter queue. */
    Entity owner(String address) {
        return get(Objects.requireNonNullElse(Names.before(DEAD_LETTER_QUEUE, address), address));
    }

    /** Where messages for this address go. */
    Entity destination(String address) {
        if (Names.before(DEAD_LETTER_QUEUE, address) != null) {
            throw Refusal.Reason.NOT_ALLOWED.because("Messages cannot be sent to a dead-letter queue.");
        }
        Entity entity = get(address);
        entity.intake.checkOpen();
        return entity;
    }

    /** Where messages from this address come from. */
    Store source(String address) {
        if (!(owner(address) instanceof Mailbox mailbox)) {
            throw Refusal.Reason.NOT_ALLOWED.because("Messages cannot be received from the topic '" + address + "'.");
        }
        if (!mailbox.description.canReceive) {
            throw mailbox.disabled();
        }
        return Names.before(DEAD_LETTER_QUEUE, address) == null ? mailbox.active : mailbox.deadLetters;
    }

    Entity create(String path, Description description) {
        Names.checkPath(path);
        checkRoom(path, queuesAndTopics, MAX_QUEUES_AND_TOPICS);
        Entity entity = description.kind == Description.Kind.TOPIC
                ? new Topic(path, description, timeline)
                : new Mailbox(path, description, timeline, null);
        queuesAndTopics++;
        register(entity);
        return entity;
    }

    Mailbox subscribe(Topic topic, String name, Description description, Rule rule) {
        Names.checkName(name);
        String path = topic.path + Names.SUBSCRIPTIONS + name;
        checkRoom(path, topic.subscriptions.size(), MAX_SUBSCRIPTIONS);
        Mailbox subscription = new Mailbox(path, description, timeline, topic);
        subscription.rules.add(rule);
        topic.subscriptions.put(Names.fold(path), subscription);
        topic.touch();
        register(subscription);
        return subscription;
    }

    void update(Entity entity, Description description) {
        entity.update(description);
        checkIdle(entity);
    }

    void delete(Entity entity) {
        String key = Names.fold(entity.path);
        if (entity instanceof Topic topic) {
            List.copyOf(topic.subscriptions.values()).forEach(this::delete);
        }
        if (entity instanceof Mailbox mailbox && mailbox.topic != null) {
            mailbox.topic.subscriptions.remove(key);
        } else {
            queuesAndTopics--;
        }
        entities.remove(key);
        stopIdleCheck(entity);
        entity.intake.clear();
        entity.interrupt("deleted");
    }

    private void checkRoom(String path, int count, int limit) {
        if (find(path).isPresent()) {
            throw Refusal.Reason.EXISTS.because("SubCode=40900. The messaging entity '" + path + "' already exists.");
        }
        if (count >= limit) {
            throw Refusal.Reason.QUOTA_EXCEEDED.because(
                    "Creating '" + path + "' would exceed the quota of " + limit + " entities.");
        }
    }

    private void register(Entity entity) {
        entities.put(Names.fold(entity.path), entity);
        checkIdle(entity);
    }

    private void checkIdle(Entity entity) {
        stopIdleCheck(entity);
        if (entity.isBusy()) {
            entity.touch();
        }
        long left = entity.description.idleLimit - entity.idleFor();
        if (left <= 0) {
            delete(entity);
        } else {
            idleChecks.put(entity, timeline.after(left, () -> checkIdle(entity)));
        }
    }

    private void stopIdleCheck(Entity entity) {
        Timeline.Timer check = idleChecks.remove(entity);
        if (check != null) {
            check.cancel();
        }
    }
}
