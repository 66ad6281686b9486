package dev.waybill.cli;

import dev.waybill.BrokerAccessException;
import dev.waybill.BrokerUnavailableException;
import dev.waybill.ConfigurationException;
import dev.waybill.InvalidMessageException;
import dev.waybill.MessagingException;
import dev.waybill.MessagingNotSupportedException;
import dev.waybill.NoSubscribersException;
import dev.waybill.PublishException;
import dev.waybill.RemoteHandlerException;
import dev.waybill.RequestTimeoutException;
import java.nio.channels.ClosedByInterruptException;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Ends a command with an exit code, a line that says why, and perhaps a second that says what now. */
final class Failure extends RuntimeException {
    private final Exit exit;
    private final String advice;

    Failure(Exit exit, String message) {
        this(exit, message, "", null);
    }

    Failure(Exit exit, String message, String advice, @Nullable Throwable cause) {
        super(message, cause);
        this.exit = exit;
        this.advice = advice;
    }

    static Failure usage(String message) {
        return new Failure(Exit.USAGE, message);
    }

    static Failure badInput(String message) {
        return new Failure(Exit.BAD_INPUT, message);
    }

    /** Puts any exception in the command's terms. */
    static Failure of(Throwable thrown) {
        if (thrown instanceof Failure failure) {
            return failure;
        }
        if ((thrown instanceof CompletionException || thrown instanceof ExecutionException)
                && thrown.getCause() != null) {
            return of(thrown.getCause());
        }
        if (isInterruption(thrown)) {
            return new Failure(Exit.INTERRUPTED, "Interrupted.", "", thrown);
        }
        if (thrown instanceof NoSubscribersException) {
            return new Failure(
                    Exit.FAILED,
                    "The topic has no group, and this broker would drop the message."
                            + " Create one with: waybill declare TOPIC --group GROUP",
                    "",
                    thrown);
        }
        if (thrown instanceof RemoteHandlerException) {
            return new Failure(Exit.FAILED, "The responder failed: " + thrown.getMessage(), "", thrown);
        }
        if (thrown instanceof MessagingException) {
            return new Failure(exitFor(thrown), String.valueOf(thrown.getMessage()), "", thrown);
        }
        return new Failure(Exit.FAILED, thrown.toString(), "Add --verbose for the stack trace.", thrown);
    }

    private static boolean isInterruption(Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .limit(20)
                .anyMatch(
                        cause -> cause instanceof InterruptedException || cause instanceof ClosedByInterruptException);
    }

    private static Exit exitFor(@Nullable Throwable thrown) {
        if (thrown instanceof PublishException) {
            return thrown.getCause() instanceof ConfigurationException ? Exit.FAILED : exitFor(thrown.getCause());
        }
        if (thrown instanceof BrokerUnavailableException) {
            return Exit.DOWN;
        }
        if (thrown instanceof BrokerAccessException) {
            return Exit.DENIED;
        }
        if (thrown instanceof RequestTimeoutException) {
            return Exit.TIMED_OUT;
        }
        if (thrown instanceof MessagingNotSupportedException) {
            return Exit.NOT_SUPPORTED;
        }
        if (thrown instanceof InvalidMessageException) {
            return Exit.BAD_INPUT;
        }
        return thrown instanceof ConfigurationException ? Exit.USAGE : Exit.FAILED;
    }

    /** The same failure, with its place in front. */
    Failure at(String place) {
        return new Failure(exit, place + ": " + getMessage(), advice, getCause());
    }

    /** The same failure, with another second line. */
    Failure advising(String other) {
        return new Failure(exit, reason(), other, getCause());
    }

    Exit exit() {
        return exit;
    }

    String reason() {
        return String.valueOf(getMessage());
    }

    String advice() {
        return advice;
    }
}
