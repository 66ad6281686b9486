package dev.waybill.opentelemetry;

import static dev.waybill.opentelemetry.Conventions.MESSAGES;
import static dev.waybill.opentelemetry.Conventions.counter;
import static dev.waybill.opentelemetry.Conventions.outcome;

import dev.waybill.Circuit;
import dev.waybill.Message;
import dev.waybill.MessagingObserver;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.LongCounter;
import io.opentelemetry.api.metrics.Meter;
import java.time.Duration;

/** Counts what the observer hears, for which the conventions have no names. */
final class Counters implements MessagingObserver {
    private final Labels labels;
    private final LongCounter retries;
    private final LongCounter deadLetters;
    private final LongCounter expired;
    private final LongCounter losses;
    private final LongCounter circuitChanges;

    Counters(Meter meter, Labels labels) {
        this.labels = labels;
        retries = counter(meter, "waybill.retries", "{retry}", "Failed attempts that another will follow.");
        deadLetters = counter(meter, "waybill.dead_letters", MESSAGES, "Messages that were dead-lettered.");
        expired = counter(meter, "waybill.expired", MESSAGES, "Stale messages that were dropped.");
        losses = counter(meter, "waybill.losses", "{loss}", "Times that messages went unhandled and were not kept.");
        circuitChanges = counter(meter, "waybill.circuit.changes", "{change}", "Times that a circuit entered a state.");
    }

    @Override
    public void onRetry(Message<?> message, Throwable error, Duration delay) {
        retries.add(1, outcome(of(message), error));
    }

    @Override
    public void onDeadLetter(Message<?> message, Throwable error) {
        deadLetters.add(1, outcome(of(message), error));
    }

    @Override
    public void onTtlExpired(Message<?> message, Duration age) {
        expired.add(1, of(message));
    }

    @Override
    public void onMessageLost(Loss loss) {
        losses.add(
                1, outcome(labels.of(loss.topic(), loss.group()), loss.error().orElse(null)));
    }

    @Override
    public void onCircuitChange(Circuit circuit) {
        circuitChanges.add(1, labels.ofCircuit(circuit, circuit.state()));
    }

    private Attributes of(Message<?> message) {
        return labels.of(message.topic(), message.group());
    }
}
