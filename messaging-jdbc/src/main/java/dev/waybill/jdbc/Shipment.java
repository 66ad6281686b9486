package dev.waybill.jdbc;

import dev.waybill.EncodedMessage;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingNotSupportedException;
import dev.waybill.PublishAllException;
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
import java.util.function.BooleanSupplier;

/** Sends one batch of rows, so that none is stored unless those before it in its lane are sent or refused. */
final class Shipment {
    private final MessageBroker broker;
    private final BooleanSupplier mayGoOn;
    private final Set<String> troubled = new HashSet<>();
    private final List<Long> sent = new ArrayList<>();
    private final List<Refusal> refused = new ArrayList<>();
    private final Map<Lane, Throwable> failures = new LinkedHashMap<>();

    /** A row that can never be sent as it is. */
    record Refusal(Row row, String reason) {}

    private record Item(Row row, EncodedMessage message) {}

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

    /** Blocks until every send has ended. A row may be left untried. */
    void send(List<Row> rows) {
        List<Item> left = new ArrayList<>();
        Map<List<String>, Topic<?>> descriptors = new HashMap<>();
        for (Row row : rows) {
            try {
                Topic<?> topic =
                        descriptors.computeIfAbsent(List.of(row.topic(), row.settings()), same -> row.descriptor());
                left.add(new Item(row, row.message(topic)));
            } catch (RuntimeException e) {
                refused.add(new Refusal(row, "The row cannot be read: " + Sql.reason(e)));
            }
        }
        while (!left.isEmpty() && mayGoOn.getAsBoolean()) {
            left = sendUntilFailure(left);
        }
    }

    /** Returns the rows that are worth another try at once. */
    private List<Item> sendUntilFailure(List<Item> items) {
        Iterable<EncodedMessage> messages = () -> items.stream()
                .takeWhile(item -> mayGoOn.getAsBoolean())
                .map(Item::message)
                .iterator();
        try {
            int stored = broker.forwardAll(messages).size();
            items.subList(0, stored).forEach(item -> sent.add(item.row().id()));
            return List.of();
        } catch (PublishAllException outcome) {
            return sortOut(items, outcome);
        }
    }

    private List<Item> sortOut(List<Item> items, PublishAllException outcome) {
        List<Item> left = new ArrayList<>();
        Set<Lane> broken = new HashSet<>();
        for (int index = 0; index < items.size(); index++) {
            Item item = items.get(index);
            Lane lane = Lane.of(item.row());
            Throwable failure = outcome.failed().get(index);
            if (lane.key() != null && broken.contains(lane)) {
                left.add(item); // Whatever became of it says nothing about the row itself.
            } else if (outcome.stored().containsKey(index)) {
                sent.add(item.row().id());
            } else if (failure == null) {
                left.add(item);
            } else {
                broken.add(lane);
                if (isRefusal(failure) && !troubled.contains(lane.topic()) && mayGoOn.getAsBoolean()) {
                    tryAlone(item.row(), item.message());
                } else {
                    fail(item.row(), failure);
                }
            }
        }
        // Each further try at a topic that has failed could block for a whole timeout.
        left.removeIf(item -> troubled.contains(item.row().topic()));
        return left;
    }

    private void fail(Row row, Throwable failure) {
        failures.putIfAbsent(Lane.of(row), failure);
        troubled.add(row.topic());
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
                fail(row, e);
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
