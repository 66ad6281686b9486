package dev.waybill.redis;

import dev.waybill.spi.Causes;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.internal.HostAndPort;
import java.security.cert.CertificateException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Says what a failure of Redis or Lettuce means, and what to do about it. Each message can follow "Could not ...: ".
 */
final class Faults {
    /** The codes with which a node turns a command away that it, or another node, will take soon. */
    private static final Set<String> PASSING = Set.of(
            "MOVED", "ASK", "TRYAGAIN", "CLUSTERDOWN", "READONLY", "LOADING", "MASTERDOWN", "BUSY", "NOREPLICAS");

    private static final Set<String> CANNOT_SERVE = Set.of("MISCONF", "UNBLOCKED");
    private static final Pattern NO_RIGHT = Pattern.compile("^NOPERM|^ERR (ACL failure|The user executing the script)");
    private static final Pattern ABSENT = Pattern.compile("^NOGROUP|^ERR no such key");

    /** An error repeats an unknown command's arguments, where there may be a password, or says where a script was. */
    private static final Pattern TAIL = Pattern.compile("(?s)(, with args| script: [0-9a-f]{40}).*|\\.$");

    private Faults() {}

    /** Classifies an error that a node answered with. */
    static TransportException ofError(HostAndPort node, String error) {
        String words = Text.printable(TAIL.matcher(error).replaceFirst(""));
        String code = code(error);
        Fault fault;
        String verdict;
        if (code.equals("WRONGPASS") || code.equals("NOAUTH")) {
            fault = Fault.DENIED;
            verdict =
                    "refused the credentials (%s). Check the user and the password; a sentinel's are sentinelUser and sentinelPassword.";
        } else if (NO_RIGHT.matcher(error).find()) {
            fault = Fault.DENIED;
            verdict = "denied access (%s). Give this user's ACL that command, key or channel.";
        } else if (ABSENT.matcher(error).find()) {
            fault = Fault.MISSING;
            verdict = "no longer has the stream or its group (%s). It was deleted, evicted or lost in a restart.";
        } else if (code.equals("OOM")) {
            fault = Fault.UNAVAILABLE;
            verdict = "is out of memory (%s). Let every group catch up, remove abandoned ones, or raise maxmemory.";
        } else if (PASSING.contains(code) || CANNOT_SERVE.contains(code) || error.startsWith("ERR max number")) {
            fault = Fault.UNAVAILABLE;
            verdict = "cannot serve for now (%s).";
        } else {
            fault = Fault.REFUSED;
            verdict = error.startsWith("ERR unknown command")
                    ? "refused (%s). Waybill needs Redis 7.0 or later."
                    : "refused (%s).";
        }
        return at(node, fault, verdict.formatted(words));
    }

    /** Classifies a failure to connect, or the loss of a connection. */
    static TransportException ofClient(HostAndPort node, Throwable failure) {
        Optional<TransportException> known = find(failure, TransportException.class)
                .or(() -> find(failure, RedisCommandExecutionException.class)
                        .map(error -> ofError(node, String.valueOf(error.getMessage()))));
        if (known.isPresent()) {
            return known.get();
        }
        Throwable root = Causes.of(failure).reduce(failure, (outer, inner) -> inner);
        String words = Text.printable(
                Objects.requireNonNullElse(root.getMessage(), root.getClass().getSimpleName()));
        return find(failure, CertificateException.class).isPresent()
                ? new TransportException(
                        Fault.DENIED,
                        "the TLS handshake with Redis at %s failed (%s). Its certificate must be for that host name, and from a CA that the JVM trusts or that caFile names."
                                .formatted(node, words),
                        failure)
                : new TransportException(
                        Fault.UNAVAILABLE,
                        "Redis at %s cannot be reached (%s). Check that it runs, and whether it expects TLS."
                                .formatted(node, words),
                        failure);
    }

    /** A failure that says something of a node. */
    static TransportException at(HostAndPort node, Fault fault, String predicate) {
        return new TransportException(fault, "Redis at " + Text.printable(node.toString()) + " " + predicate);
    }

    /** The failure as users read it. */
    static TransportException during(String action, Throwable failure) {
        TransportException cause = of(failure);
        return new TransportException(
                cause.fault(), "Could not " + action + ": " + cause.getMessage(), cause.getCause());
    }

    /** What a future failed with, out of its wrappers. */
    static TransportException of(Throwable failure) {
        return find(failure, TransportException.class)
                .orElseGet(
                        () -> new TransportException(Fault.UNAVAILABLE, Text.printable(failure.toString()), failure));
    }

    /** Whether the command had no effect, and is worth sending again to whichever node serves its key. */
    static boolean isPassing(String error) {
        return PASSING.contains(code(error));
    }

    private static String code(String error) {
        return error.split(" ", 2)[0];
    }

    private static <T> Optional<T> find(Throwable failure, Class<T> type) {
        return Causes.of(failure).filter(type::isInstance).map(type::cast).findFirst();
    }
}
