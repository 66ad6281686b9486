package dev.waybill.opentelemetry;

import dev.waybill.Circuit;
import dev.waybill.MessageBroker;
import dev.waybill.Subscription;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.metrics.ObservableLongGauge;
import io.opentelemetry.api.metrics.ObservableLongMeasurement;
import io.opentelemetry.api.metrics.ObservableLongUpDownCounter;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/** The metrics that are read when they are collected. */
final class Gauges {

    private Gauges() {}

    /** Registers them until the broker has closed, after which the SDK must not keep it alive. */
    static void start(MessageBroker broker, Meter meter, Labels labels, LagPoller.Pace pace) {
        ScheduledExecutorService poller =
                Executors.newSingleThreadScheduledExecutor(task -> daemon(broker, "lag", task));
        // Every instance of a group reports the same lag, so unlike circuits it does not add up.
        ObservableLongGauge lag = meter.gaugeBuilder("waybill.lag")
                .ofLongs()
                .setDescription("Messages that a group has not settled.")
                .setUnit(Conventions.MESSAGES)
                .buildWithCallback(new LagPoller(broker, labels, poller, pace)::report);
        ObservableLongUpDownCounter circuits = meter.upDownCounterBuilder("waybill.circuit.count")
                .setDescription("This instance's circuits in each state.")
                .setUnit("{circuit}")
                .buildWithCallback(measurement -> countCircuits(broker, labels, measurement));
        Runnable stop = () -> {
            try (lag;
                    circuits) {
                broker.awaitClosed();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } finally {
                poller.shutdownNow();
            }
        };
        daemon(broker, "telemetry", stop).start();
    }

    private static void countCircuits(MessageBroker broker, Labels labels, ObservableLongMeasurement measurement) {
        Map<Attributes, Long> counts = new HashMap<>();
        for (Subscription subscription : broker.subscriptions()) {
            for (Circuit circuit : subscription.circuits()) {
                for (Circuit.State state : Circuit.State.values()) { // The zeros end an alert.
                    counts.merge(labels.ofCircuit(circuit, state), circuit.state() == state ? 1L : 0L, Long::sum);
                }
            }
        }
        counts.forEach((attributes, count) -> measurement.record(count, attributes));
    }

    private static Thread daemon(MessageBroker broker, String job, Runnable task) {
        Thread thread = new Thread(task, broker.name() + "-" + job);
        thread.setDaemon(true);
        return thread;
    }
}
