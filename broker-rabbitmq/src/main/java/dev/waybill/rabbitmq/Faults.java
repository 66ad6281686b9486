package dev.waybill.rabbitmq;

import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.spi.Causes;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.security.cert.CertificateException;
import java.util.Optional;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;

/** Classifies the client's failures, and words them. */
final class Faults {
    private Faults() {}

    /**
     * Classifies a failure.
     *
     * @param action what was being done, to follow "Could not"
     */
    static TransportException translate(String action, Throwable failure) {
        return find(failure, TransportException.class).orElseGet(() -> {
            Verdict verdict = judge(failure);
            return new TransportException(verdict.fault(), "Could not " + action + ": " + verdict.reason(), failure);
        });
    }

    static TransportException interrupted(InterruptedException e) {
        Thread.currentThread().interrupt();
        return new TransportException(Fault.UNAVAILABLE, "Interrupted while waiting for RabbitMQ.", e);
    }

    static TransportException closed() {
        return new TransportException(Fault.UNAVAILABLE, "The connection to RabbitMQ is closed.");
    }

    /** The call's result, or nothing if it fails in that way. */
    static <T> Optional<T> unless(Fault expected, Supplier<T> call) {
        try {
            return Optional.of(call.get());
        } catch (TransportException e) {
            if (e.fault() != expected) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private record Verdict(Fault fault, String reason) {}

    private static Verdict judge(Throwable failure) {
        Object reason = find(failure, ShutdownSignalException.class)
                .map(ShutdownSignalException::getReason)
                .orElse(null);
        if (reason instanceof AMQP.Channel.Close close) {
            return judge(close.getReplyCode(), close.getReplyText());
        }
        if (reason instanceof AMQP.Connection.Close close) {
            return judge(close.getReplyCode(), close.getReplyText());
        }
        if (find(failure, AuthenticationFailureException.class).isPresent()) {
            return new Verdict(Fault.DENIED, "RabbitMQ refused the user or the password. Check them in the URL.");
        }
        Throwable root = Causes.of(failure).reduce(failure, (outer, inner) -> inner);
        String words = Text.printable(
                requireNonNullElse(root.getMessage(), root.getClass().getSimpleName()));
        // A handshake also fails when the server goes away, and then it has a cause of another kind.
        if (root instanceof SSLException
                || find(failure, CertificateException.class).isPresent()) {
            return new Verdict(
                    Fault.DENIED,
                    "the TLS handshake failed (%s). The port must be one for TLS, and the server's certificate must be for that host name, and from a CA that the JVM trusts or that caFile names."
                            .formatted(words));
        }
        return new Verdict(Fault.UNAVAILABLE, "RabbitMQ does not answer (" + words + ").");
    }

    private static Verdict judge(int code, String text) {
        String answer = "RabbitMQ answered \"" + Text.printable(text) + "\".";
        return switch (code) {
            case AMQP.ACCESS_REFUSED, AMQP.NOT_ALLOWED ->
                new Verdict(Fault.DENIED, answer + " Check the virtual host, and the user's rights in it.");
            case AMQP.NOT_FOUND -> new Verdict(Fault.MISSING, answer);
            case AMQP.PRECONDITION_FAILED -> new Verdict(Fault.REFUSED, answer);
            default -> new Verdict(Fault.UNAVAILABLE, answer);
        };
    }

    private static <T> Optional<T> find(Throwable failure, Class<T> type) {
        return Causes.of(failure).filter(type::isInstance).map(type::cast).findFirst();
    }
}
