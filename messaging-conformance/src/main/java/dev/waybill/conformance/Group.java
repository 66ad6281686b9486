package dev.waybill.conformance;

import dev.waybill.MessageBroker;
import dev.waybill.MessageHandler;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A group on a {@link Feed}, which records every call of its handlers on every instance. */
final class Group {
    private final Rig rig;
    private final Feed feed;
    private final String name;
    private final List<Run> runs = new ArrayList<>();
    private final Set<String> crashed = new HashSet<>();
    private long ticks;

    Group(Rig rig, Feed feed, String name) {
        this.rig = rig;
        this.feed = feed;
        this.name = name;
    }

    String name() {
        return name;
    }

    SubscribeOptions options() {
        return SubscribeOptions.group(name);
    }

    /** Has the broker keep the group's messages from now on. */
    Group declare(MessageBroker broker) {
        broker.admin().declare(feed.topic(), name);
        return this;
    }

    Subscription join(MessageBroker broker) {
        return join(broker, options(), message -> {});
    }

    Subscription join(MessageBroker broker, MessageHandler<Item> work) {
        return join(broker, options(), work);
    }

    Subscription join(MessageBroker broker, SubscribeOptions options, MessageHandler<Item> work) {
        return broker.subscribe(feed.topic(), options, recording(broker, work));
    }

    /** A handler whose calls count as the group's on that instance. */
    MessageHandler<Item> recording(MessageBroker broker, MessageHandler<Item> work) {
        String instance = rig.label(broker);
        return message -> {
            int run = started(message.payload(), instance);
            boolean succeeded = false;
            try {
                work.handle(message);
                succeeded = true;
            } finally {
                ended(run, succeeded);
            }
        };
    }

    /**
     * Ends an instance as a killed process ends. Its threads live on in this JVM, so the record treats its running
     * handlers as failed now, and ignores what it does later.
     */
    synchronized void crash(MessageBroker broker) {
        // Under the lock, so that no successor is recorded before the end of these runs.
        rig.tap(broker).crash();
        String instance = rig.label(broker);
        crashed.add(instance);
        runs.replaceAll(run ->
                run.instance().equals(instance) && run.end() == Run.UNFINISHED ? run.ended(++ticks, false) : run);
    }

    private synchronized int started(Item item, String instance) {
        if (crashed.contains(instance)) {
            return -1;
        }
        runs.add(new Run(item, instance, ++ticks, Run.UNFINISHED, false));
        return runs.size() - 1;
    }

    private synchronized void ended(int run, boolean succeeded) {
        if (run >= 0 && runs.get(run).end() == Run.UNFINISHED) {
            runs.set(run, runs.get(run).ended(++ticks, succeeded));
        }
    }

    synchronized List<Run> runs() {
        return List.copyOf(runs);
    }

    /** The messages of the calls so far, in the order in which they started. */
    List<Item> started() {
        return runs().stream().map(Run::item).toList();
    }

    boolean hasRunOn(MessageBroker broker) {
        String instance = rig.label(broker);
        return runs().stream().anyMatch(run -> run.instance().equals(instance));
    }

    void awaitHandled(Item item) {
        rig.await(
                item + " is handled",
                () -> runs().stream()
                        .anyMatch(run -> run.succeeded() && run.item().equals(item)));
    }

    /** Waits until everything confirmed has been handled. */
    History awaitAll() {
        rig.eventually(() -> History.assertNone(List.of(history().losses())));
        return history();
    }

    /** As {@link #awaitAll}, and then for a marker on every key, so that the history includes any late repeat. */
    History awaitAllAndMarkers(MessageBroker publisher) {
        awaitAll();
        feed.publishMarkers(publisher);
        return awaitAll();
    }

    private History history() {
        return new History(feed.confirmed(), runs());
    }
}
