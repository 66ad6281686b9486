package dev.waybill.jdbc;

import dev.waybill.EncodedMessage;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingNotSupportedException;
import dev.waybill.Receipt;
import dev.waybill.Topic;
import dev.waybill.jdbc.RowFormat.Row;
import dev.waybill.spi.Causes;
import dev.waybill.spi.TransportException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;

/** Sends one batch of rows, so that none is stored unless those before it in its lane are sent or refused. */
final class Shipment {
    private final MessageBroker broker;
    private final BooleanSupplier mayGoOn;
    private final Map<List<String>, Topic<?>> descriptors = new HashMap<>();
    private final Set<String> unreachable = new HashSet<>();
    private final List<Long> sent = new ArrayList<>();
    private final List<Refusal> refused = new ArrayList<>();
    private final Map<Lane, Throwable> failures = new LinkedHashMap<>();

    /** A row that can never be sent as it is. */
    record Refusal(Row row, String reason) {}

    private record Flight(Row row, EncodedMessage message, CompletableFuture<Receipt> outcome) {}

    Shipment(MessageBroker broker, BooleanSupplier mayGoOn) {
        this.broker = broker;
        this.mayGoOn = mayGoOn;
    }

    /** The ids of the rows that the broker holds. */
    List<Long> sent() {
        return sent;
    }

    List<Refusal> refused() {
        return refused;
    }

    /** The lanes that stopped at a row which may yet be sent. */
    Map<Lane, Throwable> failures() {
        return failures;
    }

    /** Blocks until every send has ended. After an interrupt, the outcomes so far stand. */
    void send(List<Row> rows) throws InterruptedException {
        for (List<Row> wave : waves(rows)) {
            List<Flight> flights = new ArrayList<>();
            for (Row row : wave) {
                if (mayGoOn.getAsBoolean()
                        && !unreachable.contains(row.topic())
                        && !failures.containsKey(Lane.of(row))) {
                    start(row, flights);
                }
            }
            for (Flight flight : flights) {
                await(flight);
            }
        }
    }

    /** Each wave has one row of a key at most. */
    private static List<List<Row>> waves(List<Row> rows) {
        List<List<Row>> waves = new ArrayList<>();
        Map<Lane, Integer> depths = new HashMap<>();
        for (Row row : rows) {
            int depth = row.key() == null ? 1 : depths.merge(Lane.of(row), 1, Integer::sum);
            if (depth > waves.size()) {
                waves.add(new ArrayList<>());
            }
            waves.get(depth - 1).add(row);
        }
        return waves;
    }

    private void start(Row row, List<Flight> flights) {
        EncodedMessage message;
        try {
            message = row.message(
                    descriptors.computeIfAbsent(List.of(row.topic(), row.settings()), same -> row.descriptor()));
        } catch (RuntimeException e) {
            refused.add(new Refusal(row, "The row cannot be read: " + Sql.reason(e)));
            return;
        }
        CompletableFuture<Receipt> outcome = broker.forwardAsync(message);
        flights.add(new Flight(row, message, outcome));
        if (outcome.isCompletedExceptionally()) {
            try {
                outcome.join();
            } catch (CompletionException e) {
                if (!isRefusal(e)) {
                    unreachable.add(row.topic()); // Each further row could block for the whole connect timeout.
                }
            }
        }
    }

    private void await(Flight flight) throws InterruptedException {
        try {
            flight.outcome().get();
            sent.add(flight.row().id());
        } catch (ExecutionException e) {
            Throwable failure = e.getCause() == null ? e : e.getCause();
            if (isRefusal(failure) && mayGoOn.getAsBoolean()) {
                tryAlone(flight.row(), flight.message());
            } else {
                failures.putIfAbsent(Lane.of(flight.row()), failure);
            }
        }
    }

    /** Finds out whether a refusal was the message's own, and not its topic's or that of a neighbour on the wire. */
    private void tryAlone(Row row, EncodedMessage message) {
        boolean topicIsSound = false;
        try {
            broker.admin().declare(message.topic());
            topicIsSound = true;
            broker.forward(message);
            sent.add(row.id());
        } catch (RuntimeException e) {
            if (topicIsSound && isRefusal(e)) {
                refused.add(new Refusal(row, Sql.reason(e)));
            } else {
                failures.putIfAbsent(Lane.of(row), e);
            }
        }
    }

    private static boolean isRefusal(Throwable failure) {
        return Causes.isPermanent(failure)
                || Causes.of(failure)
                        .anyMatch(cause -> cause instanceof MessagingNotSupportedException
                                || (cause instanceof TransportException e
                                        && e.fault() == TransportException.Fault.REFUSED));
    }
}
