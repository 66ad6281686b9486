package dev.waybill.core.topology;

import static dev.waybill.spi.Text.quote;

import dev.waybill.BrokerAccessException;
import dev.waybill.BrokerUnavailableException;
import dev.waybill.ConfigurationException;
import dev.waybill.EncodedMessage;
import dev.waybill.MessagingException;
import dev.waybill.NoSubscribersException;
import dev.waybill.PublishException;
import dev.waybill.spi.TransportException;
import java.util.Optional;
import java.util.function.Supplier;

/** Turns a transport's failures into the API's exceptions. */
public final class Faults {
    private Faults() {}

    /** The exception that users see for a failure outside a publish. */
    public static MessagingException translate(TransportException failure) {
        if (failure.getCause() instanceof MessagingException own) {
            return own;
        }
        String message = String.valueOf(failure.getMessage());
        return switch (failure.fault()) {
            case UNAVAILABLE, OUTCOME_UNKNOWN -> new BrokerUnavailableException(message, failure);
            case DENIED -> new BrokerAccessException(message, failure);
            case MISSING, REFUSED, NO_SUBSCRIBERS -> new ConfigurationException(message, failure);
        };
    }

    /** Calls a transport, translating its failure. */
    public static <V> V translating(Supplier<V> call) {
        try {
            return call.get();
        } catch (TransportException e) {
            throw translate(e);
        }
    }

    /** Asks a transport about something that may not exist. */
    public static <V> Optional<V> unlessMissing(Supplier<V> question) {
        try {
            return Optional.of(question.get());
        } catch (TransportException e) {
            if (e.fault() == TransportException.Fault.MISSING) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** The exception that users see for a message that never reached the transport. */
    public static MessagingException ofRefusal(EncodedMessage message, TransportException failure) {
        return failure.fault() == TransportException.Fault.MISSING ? translate(failure) : ofPublish(message, failure);
    }

    /** The exception that users see for a message that was not confirmed. */
    public static PublishException ofPublish(EncodedMessage message, TransportException failure) {
        String topic = message.topic().name();
        if (failure.fault() == TransportException.Fault.NO_SUBSCRIBERS) {
            return new NoSubscribersException(topic, message.id(), failure);
        }
        boolean unknown = failure.fault() == TransportException.Fault.OUTCOME_UNKNOWN;
        return new PublishException(
                "Message %s for %s %s. %s"
                        .formatted(
                                quote(message.id()),
                                topic,
                                unknown ? "was not confirmed, but may have been stored" : "was not stored",
                                failure.getMessage()),
                message.id(),
                unknown,
                translate(failure));
    }
}
