package dev.waybill.conformance;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageBroker;
import dev.waybill.PublishException;
import dev.waybill.Receipt;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Publishes that do not wait for each other, judged by the rule that none overtakes a failure unnoticed. */
final class Burst {
    private final Rig rig;
    private final Feed feed;
    private final List<Send> sends = new ArrayList<>();
    private final List<Send> pending = new ArrayList<>();

    /** A publish, and those of its key that were still open when its call had returned. */
    private record Send(Item item, CompletableFuture<Receipt> outcome, List<Item> behind) {}

    Burst(Rig rig, Feed feed) {
        this.rig = rig;
        this.feed = feed;
    }

    void publish(MessageBroker broker, String key) {
        Item item = feed.next(key);
        CompletableFuture<Receipt> outcome = broker.publishAsync(feed.topic(), item);
        pending.removeIf(send -> send.outcome().isDone());
        Send send = new Send(
                item,
                outcome,
                pending.stream()
                        .map(Send::item)
                        .filter(other -> other.key().equals(key))
                        .toList());
        pending.add(send);
        sends.add(send);
    }

    /** Waits for every outcome, tells the feed what was confirmed, and returns the failures. */
    Map<Item, PublishException> settle() throws Exception {
        Map<Item, PublishException> failures = new HashMap<>();
        for (Send send : sends) {
            try {
                rig.result(send.outcome());
                feed.confirm(send.item());
                assertThat(send.behind().stream().filter(failures::containsKey))
                        .as("failed publishes that %s overtook", send.item())
                        .isEmpty();
            } catch (PublishException e) {
                failures.put(send.item(), e);
            }
        }
        return failures;
    }

    /** The messages that are said to be certainly not stored. */
    static Set<Item> refused(Map<Item, PublishException> failures) {
        return failures.entrySet().stream()
                .filter(failure -> !failure.getValue().isOutcomeUnknown())
                .map(Map.Entry::getKey)
                .collect(toSet());
    }
}
