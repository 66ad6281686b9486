package dev.waybill.servicebus;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNullElse;

import com.azure.core.amqp.exception.AmqpErrorCondition;
import com.azure.core.amqp.exception.AmqpException;
import com.azure.core.exception.ClientAuthenticationException;
import com.azure.core.exception.HttpResponseException;
import com.azure.core.exception.ResourceNotFoundException;
import com.azure.messaging.servicebus.ServiceBusException;
import dev.waybill.spi.Causes;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.security.cert.CertificateException;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import reactor.core.Exceptions;

/** Classifies the SDK's failures. */
final class Faults {
    private static final int LONGEST_DETAIL = 400;

    /** The service repeats a refused token in some of its errors. */
    private static final Pattern SIGNATURE = Pattern.compile("(?i)\\bsig=[^&\\s]*");

    private Faults() {}

    /** What was being done, in words that follow "Could not", and the right that it takes. */
    record Action(String words, String right) {
        static Action send(String entity) {
            return new Action("send to " + quote(entity), "Send");
        }

        static Action listen(Source source) {
            return new Action("read " + source, "Listen");
        }

        static Action manage(String words) {
            return new Action(words, "Manage");
        }

        /** The failure as the port wants it. */
        TransportException failed(Throwable failure) {
            if (failure instanceof TransportException known) {
                return known;
            }
            Fault fault = classify(failure);
            String remedy = switch (fault) {
                case DENIED -> " Check the credentials, and that they have the " + right + " right.";
                case MISSING -> " It does not exist.";
                default -> "";
            };
            return new TransportException(
                    fault,
                    "Could not %s on Service Bus.%s (%s)".formatted(words, remedy, detail(failure)),
                    holdsSignature(failure) ? null : failure);
        }
    }

    static Fault classify(Throwable failure) {
        return Causes.of(failure)
                .map(Faults::own)
                .flatMap(Optional::stream)
                .findFirst()
                .orElse(Fault.UNAVAILABLE);
    }

    /** Whether the service answered with one of these conditions. */
    static boolean is(Throwable failure, AmqpErrorCondition... conditions) {
        return Causes.of(failure)
                .anyMatch(cause -> cause instanceof AmqpException e
                        && Arrays.asList(conditions).contains(e.getErrorCondition()));
    }

    /** Whether the management API answered that these credentials may not use it. */
    static boolean isUnauthorized(Throwable failure) {
        return failure instanceof HttpResponseException http
                && http.getResponse() != null
                && http.getResponse().getStatusCode() == 401;
    }

    /** Whether the connection's token was refused, rather than a link for want of a right. */
    static boolean isBadToken(Throwable failure) {
        return Causes.of(failure)
                .anyMatch(cause -> cause instanceof ClientAuthenticationException
                        || (cause instanceof AmqpException
                                && String.valueOf(cause.getMessage()).startsWith("status-code: 401")));
    }

    private static Optional<Fault> own(Throwable cause) {
        if (cause instanceof TransportException known) {
            return Optional.of(known.fault());
        }
        if (cause instanceof ClientAuthenticationException || cause instanceof CertificateException) {
            return Optional.of(Fault.DENIED);
        }
        if (cause instanceof HttpResponseException http && http.getResponse() != null) {
            return Optional.of(
                    http instanceof ResourceNotFoundException
                            ? Fault.MISSING
                            : ofStatus(http.getResponse().getStatusCode()));
        }
        if (cause instanceof AmqpException amqp && amqp.getErrorCondition() != null) {
            return Optional.of(ofCondition(amqp));
        }
        // The SDK's forms of amqp:not-allowed and of a bad request.
        return cause instanceof UnsupportedOperationException || cause instanceof IllegalArgumentException
                ? Optional.of(Fault.REFUSED)
                : Optional.empty();
    }

    /** 403 is an exceeded quota, and 409 a conflicting operation that is still under way. */
    private static Fault ofStatus(int status) {
        return switch (status) {
            case 401 -> Fault.DENIED;
            case 404 -> Fault.MISSING;
            case 400, 403, 405, 413 -> Fault.REFUSED;
            default -> Fault.UNAVAILABLE;
        };
    }

    private static Fault ofCondition(AmqpException failure) {
        return switch (failure.getErrorCondition()) {
            case NOT_FOUND -> failure.isTransient() ? Fault.UNAVAILABLE : Fault.MISSING;
            case UNAUTHORIZED_ACCESS -> Fault.DENIED;
            case LINK_PAYLOAD_SIZE_EXCEEDED, ARGUMENT_ERROR, ARGUMENT_OUT_OF_RANGE_ERROR, ENTITY_DISABLED_ERROR ->
                Fault.REFUSED;
            default -> Fault.UNAVAILABLE;
        };
    }

    private static boolean holdsSignature(Throwable failure) {
        return Causes.of(failure)
                .flatMap(cause -> Stream.concat(Stream.of(cause), Stream.of(cause.getSuppressed())))
                .anyMatch(cause ->
                        SIGNATURE.matcher(String.valueOf(cause.getMessage())).find());
    }

    private static String detail(Throwable failure) {
        Throwable cause =
                Exceptions.isRetryExhausted(failure) ? requireNonNullElse(failure.getCause(), failure) : failure;
        if (cause instanceof ServiceBusException && cause.getCause() != null) {
            return detail(cause.getCause());
        }
        if (cause instanceof TimeoutException) {
            return "No answer came in time.";
        }
        String message = requireNonNullElse(cause.getMessage(), cause.getClass().getName());
        return Text.printable(Text.shorten(SIGNATURE.matcher(message).replaceAll("sig=..."), LONGEST_DETAIL));
    }
}
