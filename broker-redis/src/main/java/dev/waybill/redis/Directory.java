package dev.waybill.redis;

import static dev.waybill.spi.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.waybill.redis.Deployment.Mode;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.internal.HostAndPort;
import io.lettuce.core.protocol.CommandType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Knows which node serves a key, by asking the sentinels or the cluster. Lettuce's cluster connection would follow a
 * redirection command by command, which lets a later message overtake an earlier one. Thread-safe.
 */
final class Directory {
    private static final int SECONDS_FOR_EACH_INFORMANT = 2;

    /** A deposed primary takes writes for some seconds more, and then discards them. No error gives it away. */
    private static final int SENTINEL_POLL_MILLIS = 250;

    private final Deployment deployment;
    private final Dialer dialer;
    private final AtomicBoolean doubted;
    private final LinkPool informants;
    private volatile List<HostAndPort> candidates;
    private volatile List<Range> lastKnown = List.of();
    private @Nullable CompletableFuture<List<Range>> ranges;

    private record Range(long firstSlot, long lastSlot, HostAndPort primary) {
        static List<Range> whole(HostAndPort primary) {
            return List.of(new Range(0, SlotHash.SLOT_COUNT, primary));
        }
    }

    /** It asks again whenever it finds {@code doubted} set. */
    Directory(Deployment deployment, Dialer dialer, AtomicBoolean doubted) {
        this.deployment = deployment;
        this.dialer = dialer;
        this.doubted = doubted;
        this.informants = new LinkPool(dialer::informant);
        this.candidates = deployment.hosts();
        if (deployment.mode() == Mode.SENTINEL) {
            dialer.every(SENTINEL_POLL_MILLIS, () -> {
                var unused = ranges(true);
            });
        }
    }

    CompletableFuture<HostAndPort> primaryOf(String key) {
        int slot = SlotHash.getSlot(key.getBytes(UTF_8));
        return ranges(false)
                .thenApply(known -> known.stream()
                        .filter(range -> range.firstSlot() <= slot && slot <= range.lastSlot())
                        .map(Range::primary)
                        .findFirst()
                        .orElseThrow(() -> {
                            doubted.set(true);
                            return new TransportException(
                                    Fault.UNAVAILABLE, "no node of the Redis cluster serves slot " + slot + ".");
                        }));
    }

    CompletableFuture<List<HostAndPort>> primaries() {
        return ranges(false).thenApply(Directory::primariesOf);
    }

    private static List<HostAndPort> primariesOf(List<Range> ranges) {
        return ranges.stream().map(Range::primary).distinct().toList();
    }

    private synchronized CompletableFuture<List<Range>> ranges(boolean afresh) {
        if (deployment.mode() == Mode.STANDALONE) {
            return CompletableFuture.completedFuture(
                    Range.whole(deployment.hosts().get(0)));
        }
        if (ranges == null
                || (ranges.isDone() && (doubted.getAndSet(false) || afresh || ranges.isCompletedExceptionally()))) {
            ranges = askInTurn(candidates, 0).exceptionally(this::lastKnownDespite);
        }
        return ranges;
    }

    /** A primary goes on serving while its sentinels are away. */
    private List<Range> lastKnownDespite(Throwable failure) {
        if (lastKnown.isEmpty()) {
            throw Faults.of(failure);
        }
        return lastKnown;
    }

    private CompletableFuture<List<Range>> askInTurn(List<HostAndPort> hosts, int index) {
        HostAndPort host = hosts.get(index);
        boolean last = index == hosts.size() - 1;
        CompletableFuture<List<Range>> answer = informants.get(host).thenCompose(this::ask);
        return (last ? answer : answer.orTimeout(SECONDS_FOR_EACH_INFORMANT, SECONDS))
                .thenApply(found -> adopt(host, found))
                .exceptionallyCompose(failure -> last
                        ? CompletableFuture.failedFuture(failure)
                        : askInTurn(hosts, index + 1)
                                .exceptionallyCompose(later -> CompletableFuture.failedFuture(
                                        Faults.of(failure).fault() == Fault.UNAVAILABLE ? later : failure)));
    }

    private CompletableFuture<List<Range>> ask(Link informant) {
        return deployment.mode() == Mode.SENTINEL
                ? informant
                        .call(CommandType.SENTINEL, "GET-MASTER-ADDR-BY-NAME", deployment.primary())
                        .thenApply(reply -> fromSentinel(informant, reply))
                : informant.call(CommandType.CLUSTER, "SLOTS").thenApply(reply -> fromCluster(informant, reply));
    }

    private List<Range> fromSentinel(Link sentinel, Reply reply) {
        if (reply.size() == 0) {
            throw Faults.at(
                    sentinel.address,
                    Fault.REFUSED,
                    "watches no primary named %s. Put the name from its sentinel.conf in the URL's path."
                            .formatted(quote(deployment.primary())));
        }
        return Range.whole(address(sentinel, reply));
    }

    private static List<Range> fromCluster(Link node, Reply reply) {
        if (reply.size() == 0) {
            throw Faults.at(node.address, Fault.UNAVAILABLE, "is in a cluster that has no slots assigned.");
        }
        List<Range> found = new ArrayList<>();
        reply.list()
                .forEach(range -> found.add(
                        new Range(range.get(0).number(), range.get(1).number(), address(node, range.get(2)))));
        return found;
    }

    /** A node that gives no host means the one at which it was asked. */
    private static HostAndPort address(Link informant, Reply hostAndPort) {
        Reply host = hostAndPort.get(0);
        return HostAndPort.of(
                host.isNull() || host.text().isEmpty() ? informant.address.getHostText() : host.text(),
                (int) hostAndPort.get(1).number());
    }

    /** Hangs up on the nodes that have been deposed, and has the informant that answered asked first next time. */
    private List<Range> adopt(HostAndPort informant, List<Range> found) {
        List<HostAndPort> before = primariesOf(lastKnown);
        List<HostAndPort> now = primariesOf(found);
        lastKnown = found;
        dialer.hangUp(link -> before.contains(link.address) && !now.contains(link.address));
        candidates = Stream.of(
                        List.of(informant),
                        deployment.hosts(),
                        deployment.mode() == Mode.CLUSTER ? now : List.<HostAndPort>of())
                .flatMap(List::stream)
                .distinct()
                .toList();
        return found;
    }
}
