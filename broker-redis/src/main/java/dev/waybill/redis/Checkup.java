package dev.waybill.redis;

import dev.waybill.spi.TransportException.Fault;
import io.lettuce.core.protocol.CommandType;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Asks every primary whether it is there, and whether it would evict a stream. */
final class Checkup {
    /** Streams never expire, so only these policies can pick one, and only under a limit. */
    private static final Pattern EVICTING = Pattern.compile("(?m)^maxmemory_policy:(allkeys-[\\w-]+)");

    private static final Pattern UNLIMITED = Pattern.compile("(?m)^maxmemory:0$");

    private Checkup() {}

    /** What endangers the messages, in a sentence. It fails if a primary does not answer. */
    static CompletableFuture<Optional<String>> danger(Nodes nodes) {
        return nodes.onEach(link -> link.call(CommandType.PING).thenCompose(pong -> danger(link)))
                .thenApply(Checkup::first);
    }

    private static Optional<String> first(List<Optional<String>> dangers) {
        return dangers.stream().flatMap(Optional::stream).findFirst();
    }

    private static CompletableFuture<Optional<String>> danger(Link link) {
        return link.call(CommandType.INFO, "memory").handle((info, failure) -> {
            if (failure != null && Faults.of(failure).fault() == Fault.UNAVAILABLE) {
                throw Faults.of(failure);
            }
            String memory = failure == null ? info.text() : ""; // Many users are not allowed INFO.
            Matcher policy = EVICTING.matcher(memory);
            return policy.find() && !UNLIMITED.matcher(memory).find()
                    ? Optional.of(
                            "Redis at %s has the maxmemory-policy %s, which may delete a whole stream with its messages. Set it to noeviction."
                                    .formatted(link.address, policy.group(1)))
                    : Optional.empty();
        });
    }
}
