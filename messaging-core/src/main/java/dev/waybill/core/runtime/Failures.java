package dev.waybill.core.runtime;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.MessagingException;
import dev.waybill.spi.Causes;
import dev.waybill.spi.Text;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Unwraps and describes throwables. */
public final class Failures {
    private static final int FRAMES_FOR_EACH_CAUSE = 12;
    private static final int LONGEST_SUMMARY = 500;
    private static final int LONGEST_STACK = 3_000;

    private Failures() {}

    /** The failure inside a future's wrappers. */
    public static Throwable unwrap(Throwable failure) {
        return Causes.of(failure)
                .filter(cause -> !(cause instanceof CompletionException || cause instanceof ExecutionException))
                .findFirst()
                .orElse(failure);
    }

    /** The failure inside a future's wrappers, ready to be thrown. An {@link Error} is thrown here. */
    public static RuntimeException unchecked(Throwable failure) {
        Throwable cause = unwrap(failure);
        if (cause instanceof Error error) {
            throw error;
        }
        return cause instanceof RuntimeException e ? e : new MessagingException(summary(cause), cause);
    }

    /** Keeps the interrupt, and returns the exception that says what it cut short. */
    public static MessagingException interrupted(String during, InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new MessagingException("Interrupted while " + during + ".", cause);
    }

    /** The class and the message, shortened. */
    public static String summary(Throwable failure) {
        return Text.shorten(read(failure, Throwable::toString), LONGEST_SUMMARY);
    }

    /** The message on one line, or the class if there is none. */
    public static String message(Throwable failure) {
        return Text.printable(Text.shorten(text(failure), LONGEST_SUMMARY));
    }

    /** The message as it is, or the class if there is none. */
    public static String text(Throwable failure) {
        return read(failure, Throwable::getMessage);
    }

    private static String read(Throwable failure, Function<Throwable, @Nullable String> part) {
        try {
            return requireNonNullElse(part.apply(failure), failure.getClass().getName());
        } catch (RuntimeException brokenMessage) {
            return failure.getClass().getName();
        }
    }

    /** The top of each cause's stack, with the messages made safe for a log. */
    public static String stack(Throwable failure) {
        List<Throwable> causes = Causes.of(failure).distinct().toList();
        String stack = causes.stream()
                .map(cause -> Text.shorten(frames(cause), LONGEST_STACK / causes.size()))
                .collect(Collectors.joining("\nCaused by: "));
        return Text.shorten(stack, LONGEST_STACK + LONGEST_SUMMARY);
    }

    private static String frames(Throwable cause) {
        return Stream.of(cause.getStackTrace())
                .limit(FRAMES_FOR_EACH_CAUSE)
                .map(frame -> "\n\tat " + frame)
                .collect(Collectors.joining("", Text.printable(summary(cause)), ""));
    }
}
