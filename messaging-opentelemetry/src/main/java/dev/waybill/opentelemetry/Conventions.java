package dev.waybill.opentelemetry;

import static io.opentelemetry.api.common.AttributeKey.booleanKey;
import static io.opentelemetry.api.common.AttributeKey.longKey;
import static io.opentelemetry.api.common.AttributeKey.stringKey;

import dev.waybill.Position;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.DoubleHistogram;
import io.opentelemetry.api.metrics.LongCounter;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The names and units of the semantic conventions, whose own artifact for messaging is not stable. */
final class Conventions {
    static final AttributeKey<String> SYSTEM = stringKey("messaging.system");
    static final AttributeKey<String> CLIENT = stringKey("messaging.client.id");
    static final AttributeKey<String> OPERATION = stringKey("messaging.operation.name");
    static final AttributeKey<String> OPERATION_TYPE = stringKey("messaging.operation.type");
    static final AttributeKey<String> DESTINATION = stringKey("messaging.destination.name");
    static final AttributeKey<String> PARTITION = stringKey("messaging.destination.partition.id");
    static final AttributeKey<String> GROUP = stringKey("messaging.consumer.group.name");
    static final AttributeKey<String> MESSAGE_ID = stringKey("messaging.message.id");
    static final AttributeKey<String> CONVERSATION_ID = stringKey("messaging.message.conversation_id");
    static final AttributeKey<Long> BATCH_SIZE = longKey("messaging.batch.message_count");
    static final AttributeKey<Long> KAFKA_OFFSET = longKey("messaging.kafka.offset");
    static final AttributeKey<String> ERROR_TYPE = stringKey("error.type");

    static final AttributeKey<Long> ATTEMPT = longKey("waybill.attempt");
    static final AttributeKey<Boolean> TRY_LATER = booleanKey("waybill.try_later");
    static final AttributeKey<String> CIRCUIT_STATE = stringKey("waybill.circuit.state");

    static final String MESSAGES = "{message}";
    static final String OTHER = "_OTHER";

    private static final List<Double> SECONDS =
            List.of(0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1.0, 2.5, 5.0, 7.5, 10.0);

    private Conventions() {}

    /** The value of {@link #SYSTEM} for a kind of broker. */
    static String system(String brokerName) {
        return brokerName.equals("Pub/Sub")
                ? "gcp_pubsub"
                : brokerName.toLowerCase(Locale.ROOT).replace(" ", "");
    }

    static String spanName(Attributes operation) {
        return operation.get(OPERATION) + " " + operation.get(DESTINATION);
    }

    static DoubleHistogram duration(Meter meter, String name, String description) {
        return meter.histogramBuilder(name)
                .setDescription(description)
                .setUnit("s")
                .setExplicitBucketBoundariesAdvice(SECONDS)
                .build();
    }

    static LongCounter counter(Meter meter, String name, String unit, String description) {
        return meter.counterBuilder(name)
                .setDescription(description)
                .setUnit(unit)
                .build();
    }

    static double secondsSince(long nanoTime) {
        return (System.nanoTime() - nanoTime) / 1e9;
    }

    /** The attributes of an operation that ended with that failure, or with none. */
    static Attributes outcome(Attributes operation, @Nullable Throwable failure) {
        return failure == null
                ? operation
                : operation.toBuilder().put(ERROR_TYPE, errorType(failure)).build();
    }

    static void setFailure(Span span, Throwable failure) {
        span.setAttribute(ERROR_TYPE, errorType(failure))
                .setStatus(StatusCode.ERROR, Objects.toString(failure.getMessage(), ""));
    }

    static void setPosition(Span span, Attributes operation, Position position) {
        span.setAttribute(PARTITION, Integer.toString(position.partition()));
        if ("kafka".equals(operation.get(SYSTEM))) {
            span.setAttribute(KAFKA_OFFSET, position.offset());
        }
    }

    private static String errorType(Throwable failure) {
        Class<?> type = failure.getClass();
        return Objects.requireNonNullElse(type.getCanonicalName(), type.getName());
    }
}
