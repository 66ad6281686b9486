package dev.waybill.json;

import static dev.waybill.spi.Text.printable;
import static dev.waybill.spi.Text.quote;

import dev.waybill.CodecException;
import dev.waybill.spi.Causes;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.InputCoercionException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.exc.InvalidTypeIdException;
import tools.jackson.databind.exc.MismatchedInputException;

/** Words Jackson's failures anew. Its own messages quote the payload, which must stay out of logs. */
final class JsonFailures {

    private JsonFailures() {}

    static CodecException explain(String attempt, JacksonException failure) {
        Throwable own = applicationsOwn(failure);
        String problem = own == null ? problem(failure) : printable(own.toString());
        return new CodecException(attempt + field(failure) + ": " + problem + ".", own);
    }

    /** What a constructor, an accessor or a custom serializer threw. */
    private static @Nullable Throwable applicationsOwn(JacksonException failure) {
        if (failure instanceof MismatchedInputException || failure instanceof StreamReadException) {
            return null;
        }
        return Causes.of(failure)
                .filter(cause -> !(cause instanceof JacksonException))
                .findFirst()
                .orElse(null);
    }

    private static String problem(JacksonException failure) {
        if (failure instanceof StreamConstraintsException || failure instanceof InvalidDefinitionException) {
            return printable(failure.getOriginalMessage()); // These speak of limits and classes only.
        }
        if (failure instanceof InputCoercionException overflow) {
            return "the number is out of range for " + overflow.getTargetType().getSimpleName();
        }
        if (failure instanceof InvalidTypeIdException) {
            return "the subtype's name is missing, unknown or not allowed";
        }
        if (failure instanceof MismatchedInputException mismatch) {
            Class<?> target = mismatch.getTargetType();
            return target == null
                    ? "the value is missing or of the wrong kind"
                    : "expected exactly one value that fits " + target.getSimpleName();
        }
        TokenStreamLocation at = failure.getLocation();
        if (failure instanceof StreamReadException && at != null) {
            return "the JSON is malformed at line %d, column %d".formatted(at.getLineNr(), at.getColumnNr());
        }
        return "the value is not supported (" + failure.getClass().getSimpleName() + ")";
    }

    private static String field(JacksonException failure) {
        StringBuilder path = new StringBuilder();
        for (JacksonException.Reference step : failure.getPath()) {
            if (step.getPropertyName() != null) {
                path.append(path.isEmpty() ? "" : ".").append(step.getPropertyName());
            } else if (step.getIndex() >= 0) {
                path.append('[').append(step.getIndex()).append(']');
            }
        }
        return path.isEmpty() ? "" : ", at " + quote(path.toString());
    }
}
