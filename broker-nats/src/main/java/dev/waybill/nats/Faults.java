package dev.waybill.nats;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.spi.Causes;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import io.nats.client.AuthenticationException;
import io.nats.client.JetStreamApiException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;

/** Says what a failure of the server or its client means, and what to do about it. */
final class Faults {
    static final int SUBJECTS_OVERLAP = 10065;
    static final int NOT_CLUSTERED = 10074;

    /** A compare-and-set found another revision, or met another under way. */
    static final Set<Integer> CONFLICT = Set.of(10071, 10164);

    /** The account, the server or the stream has no room for now. */
    static final Set<Integer> FULL = Set.of(10002, 10023, 10077, 10167);

    /** No such consumer, message or stream. */
    private static final Set<Integer> ABSENT = Set.of(10014, 10037, 10059);

    /** Not enabled for the account, or at all. */
    private static final Set<Integer> NO_JETSTREAM = Set.of(10039, 10076);

    /** A cluster with no leader yet, or a stream or consumer that is offline. */
    private static final Set<Integer> PASSING = Set.of(10004, 10006, 10008, 10009, 10118, 10119);

    private Faults() {}

    /**
     * Classifies an error that JetStream answered with.
     *
     * @param action what was being done, to follow "Could not"
     */
    static TransportException of(String action, JetStreamApiException error) {
        int code = error.getApiErrorCode();
        if (NO_JETSTREAM.contains(code)) {
            return noJetStream(error);
        }
        boolean passing = PASSING.contains(code) || FULL.contains(code);
        Fault fault = ABSENT.contains(code) ? Fault.MISSING : passing ? Fault.UNAVAILABLE : Fault.REFUSED;
        return new TransportException(fault, "Could not %s: NATS says %s.".formatted(action, words(error)), error);
    }

    static TransportException noJetStream(Throwable cause) {
        String message =
                "The NATS server has no JetStream for this account. Start it with -js, and enable JetStream for the account.";
        return new TransportException(Fault.UNAVAILABLE, message, new JetStreamUnavailableException(message, cause));
    }

    static TransportException ofConnecting(String hosts, Throwable failure) {
        String reason = words(Causes.of(failure).reduce(failure, (outer, inner) -> inner));
        if (failure instanceof AuthenticationException) {
            return new TransportException(
                    Fault.DENIED,
                    "NATS at %s refused the credentials (%s). Check the user and password, the token or the credentialsFile."
                            .formatted(hosts, reason),
                    failure);
        }
        if (Causes.of(failure).anyMatch(CertificateException.class::isInstance)) {
            return new TransportException(
                    Fault.DENIED,
                    "The TLS handshake with NATS at %s failed (%s). The server's certificate must be for that host name, and from a CA that the JVM trusts or that caFile names."
                            .formatted(hosts, reason),
                    failure);
        }
        if (reason.startsWith("SSL required") || reason.startsWith("SSL connection wanted")) {
            String problem = reason.startsWith("SSL required")
                    ? "requires TLS. Use nats+tls://."
                    : "does not offer TLS. Configure it there, or use nats://.";
            return new TransportException(Fault.REFUSED, "NATS at " + hosts + " " + problem, failure);
        }
        return new TransportException(
                Fault.UNAVAILABLE,
                "Could not connect to NATS at %s (%s). Check that it runs and can be reached.".formatted(hosts, reason),
                failure);
    }

    /** JetStream's code for the failure, or 0. */
    static int code(TransportException failure) {
        return failure.getCause() instanceof JetStreamApiException error ? error.getApiErrorCode() : 0;
    }

    /** Waits for a request, all of which end by themselves, and throws what it failed with. */
    static <T> T await(CompletableFuture<T> request) {
        try {
            return request.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof TransportException failure) {
                // Made again, for a stack trace that shows the caller.
                throw new TransportException(failure.fault(), String.valueOf(failure.getMessage()), failure.getCause());
            }
            throw new TransportException(Fault.UNAVAILABLE, "Could not read NATS's answer: " + words(e) + ".", e);
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    /** Sends all the requests, and then waits for each. */
    static <T> List<T> awaitAll(Stream<CompletableFuture<T>> requests) {
        return requests.toList().stream().map(Faults::await).toList();
    }

    /** Waits for a request, and is empty if what it asked about does not exist. */
    static <T> Optional<T> find(CompletableFuture<T> request) {
        try {
            return Optional.of(await(request));
        } catch (TransportException e) {
            if (e.fault() == Fault.MISSING) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Throws a failure unless waiting may cure it. */
    static void unlessPassing(TransportException failure) {
        if (failure.fault() != Fault.UNAVAILABLE) {
            throw failure;
        }
    }

    static void pause(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    static TransportException interrupted(InterruptedException e) {
        Thread.currentThread().interrupt();
        return new TransportException(Fault.UNAVAILABLE, "Interrupted while waiting for NATS.", e);
    }

    static String words(Throwable cause) {
        String message = requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
        return Text.printable(message.strip().replaceFirst("\\.$", ""));
    }
}
