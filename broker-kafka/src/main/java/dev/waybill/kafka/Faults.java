package dev.waybill.kafka;

import static dev.waybill.spi.Text.quote;

import dev.waybill.ConfigurationException;
import dev.waybill.spi.Causes;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InconsistentGroupProtocolException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownServerException;
import org.apache.kafka.common.errors.UnknownTopicIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Says what a failure of Kafka's clients means, and what to do about it. */
final class Faults {
    private final String hosts;

    Faults(String hosts) {
        this.hosts = Text.printable(hosts);
    }

    /**
     * Classifies a failure.
     *
     * @param action what was being done, to follow "Could not"
     */
    TransportException translate(String action, Throwable failure) {
        TransportException known = find(failure, TransportException.class);
        if (known != null) {
            return known;
        }
        // The clients wrap what a callback or a background thread threw.
        Throwable cause = Objects.requireNonNullElse(find(failure, ApiException.class), failure);
        Verdict verdict = judge(cause);
        return new TransportException(verdict.fault(), "Could not " + action + ": " + verdict.reason(), cause);
    }

    /** Constructs a client, which checks its settings, loads its files and resolves the hosts. */
    <C> C construct(Supplier<C> constructor) {
        try {
            return constructor.get();
        } catch (KafkaException e) {
            String reason = words(Causes.of(e).reduce(e, (outer, inner) -> inner));
            if (reason.startsWith("No resolvable bootstrap urls")) {
                throw new TransportException(
                        Fault.UNAVAILABLE,
                        "Could not connect: none of the Kafka hosts %s resolves. Check the URL.".formatted(hosts),
                        e);
            }
            if (Causes.of(e)
                    .flatMap(cause -> Stream.of(cause.getStackTrace()))
                    .anyMatch(frame -> frame.getClassName().endsWith(".JaasConfig"))) {
                // The parser quotes what it stumbled on, which may be part of a password.
                throw new ConfigurationException(
                        "Kafka's setting sasl.jaas.config is malformed. Check its quotation marks and its closing semicolon.");
            }
            throw new ConfigurationException("Kafka's client refused its settings: " + reason, e);
        }
    }

    static TransportException deleted(String topic) {
        return new TransportException(Fault.MISSING, "The Kafka topic " + quote(topic) + " has been deleted.");
    }

    /** Closes a client even on an interrupted thread, where it would stop half-way. */
    static void despiteInterrupt(Runnable close) {
        boolean interrupted = Thread.interrupted();
        try {
            close.run();
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private record Verdict(Fault fault, String reason) {}

    private Verdict judge(Throwable cause) {
        if (cause instanceof SslAuthenticationException) {
            return new Verdict(
                    Fault.DENIED,
                    "the TLS handshake with Kafka at %s failed (%s). The broker's certificate must be for that host name, and from a CA that the JVM trusts or that caFile names."
                            .formatted(
                                    hosts, words(Objects.requireNonNullElse(find(cause, SSLException.class), cause))));
        }
        if (cause instanceof AuthenticationException) {
            return new Verdict(
                    Fault.DENIED,
                    "Kafka at %s refused the credentials (%s). Check the user, the password and the sasl option."
                            .formatted(hosts, words(cause)));
        }
        if (cause instanceof AuthorizationException) {
            return new Verdict(
                    Fault.DENIED, "Kafka denied access (%s). Grant this user the ACL.".formatted(words(cause)));
        }
        if (cause instanceof UnknownTopicOrPartitionException || cause instanceof UnknownTopicIdException) {
            return new Verdict(Fault.MISSING, "Kafka at %s has no such topic.".formatted(hosts));
        }
        if (cause instanceof TimeoutException) {
            return new Verdict(
                    Fault.UNAVAILABLE,
                    "Kafka at %s did not answer in time (%s). Check that it runs, that its advertised hosts can be reached, and whether it expects TLS or SASL."
                            .formatted(hosts, words(cause)));
        }
        if (cause instanceof InconsistentGroupProtocolException) {
            return new Verdict(
                    Fault.REFUSED,
                    "the group's running members use another assignor. Give all of them the same assignor option.");
        }
        boolean refused = cause instanceof ApiException
                && !(cause instanceof RetriableException || cause instanceof UnknownServerException);
        return new Verdict(
                refused ? Fault.REFUSED : Fault.UNAVAILABLE,
                "Kafka at %s %s (%s).".formatted(hosts, refused ? "refused" : "cannot serve for now", words(cause)));
    }

    private static String words(Throwable cause) {
        String message =
                Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
        return Text.printable(message.strip().replaceFirst("\\.$", ""));
    }

    private static <T> @Nullable T find(Throwable failure, Class<T> type) {
        return Causes.of(failure)
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst()
                .orElse(null);
    }
}
