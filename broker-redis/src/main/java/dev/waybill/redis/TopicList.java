package dev.waybill.redis;

import static dev.waybill.spi.Text.quote;

import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import io.lettuce.core.protocol.CommandType;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The topics that have been declared, kept in one hash so that listing them needs no scan of the keyspace. The hash
 * only says where to look, and the streams decide. Calls block. Thread-safe.
 */
final class TopicList {
    private static final String ACTION = "look for topics";

    private final Nodes nodes;

    TopicList(Nodes nodes) {
        this.nodes = nodes;
    }

    /** Lists a topic that exists, unless this user may not. */
    void add(String topic) {
        change(() -> nodes.call(
                "list the topic " + quote(topic),
                Keys.TOPICS,
                link -> Script.LIST_TOPIC.run(link, List.of(Keys.TOPICS), topic)));
    }

    /** Strikes off a topic that was absent. Whoever has declared it again meanwhile may have listed it first. */
    void remove(String topic) {
        change(() -> nodes.call(ACTION, Keys.TOPICS, link -> link.call(CommandType.HDEL, Keys.TOPICS, topic)));
        present(List.of(topic)).forEach(this::add);
    }

    Set<String> all() {
        Set<String> listed = visible(
                nodes.call(ACTION, Keys.TOPICS, link -> link.call(CommandType.HKEYS, Keys.TOPICS)).list().stream()
                        .map(Reply::text)
                        .toList());
        Set<String> present = present(listed);
        listed.stream().filter(topic -> !present.contains(topic)).forEach(this::remove);
        return present;
    }

    /** Those that exist and that this user may see, listed or not. */
    Set<String> existing(Collection<String> topics) {
        return present(visible(topics));
    }

    private Set<String> visible(Collection<String> topics) {
        if (topics.isEmpty()) {
            return Set.of();
        }
        List<String> keys =
                topics.stream().flatMap(topic -> signs(topic).stream()).toList();
        Set<String> allowed =
                nodes.call(ACTION, Keys.TOPICS, link -> Script.VISIBLE.run(link, List.of(), keys)).list().stream()
                        .map(Reply::text)
                        .collect(Collectors.toSet());
        return topics.stream()
                .filter(topic -> allowed.containsAll(signs(topic)))
                .collect(Collectors.toSet());
    }

    private Set<String> present(Collection<String> topics) {
        return nodes
                .persist(
                        ACTION,
                        () -> Nodes.all(topics.stream().map(this::ifPresent).toList()))
                .stream()
                .flatMap(found -> found)
                .collect(Collectors.toSet());
    }

    private CompletableFuture<Stream<String>> ifPresent(String topic) {
        return nodes.link(topic)
                .thenCompose(link -> link.call(CommandType.EXISTS, signs(topic)))
                .thenApply(count -> count.number() > 0 ? Stream.of(topic) : Stream.empty());
    }

    /** A topic has one of these keys, keyed or not. */
    private static List<String> signs(String topic) {
        Keys keys = new Keys(topic);
        return List.of(keys.plainStream(), keys.partitions(1).get(0));
    }

    private static void change(Runnable command) {
        try {
            command.run();
        } catch (TransportException e) {
            if (e.fault() != Fault.DENIED) {
                throw e;
            }
        }
    }
}
