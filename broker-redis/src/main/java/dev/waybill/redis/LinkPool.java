package dev.waybill.redis;

import io.lettuce.core.internal.HostAndPort;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * One shared link to each node, opened when it is wanted. Those who want it meanwhile share the attempt. Thread-safe.
 */
final class LinkPool {
    private final Function<HostAndPort, CompletableFuture<Link>> dial;
    private final Map<HostAndPort, CompletableFuture<Link>> links = new HashMap<>();

    LinkPool(Function<HostAndPort, CompletableFuture<Link>> dial) {
        this.dial = dial;
    }

    synchronized CompletableFuture<Link> get(HostAndPort address) {
        CompletableFuture<Link> link = links.get(address);
        if (link == null || isDead(link)) {
            links.values().removeIf(LinkPool::isDead);
            link = dial.apply(address);
            links.put(address, link);
        }
        return link;
    }

    private static boolean isDead(CompletableFuture<Link> link) {
        return link.isDone() && (link.isCompletedExceptionally() || !link.join().isOpen());
    }
}
