package dev.waybill.benchmarks.outbox;

import static dev.waybill.benchmarks.outbox.OutboxBench.execute;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.EncodedMessage;
import dev.waybill.MessageBroker;
import dev.waybill.Topic;
import dev.waybill.benchmarks.Order;
import dev.waybill.jdbc.Database;
import dev.waybill.jdbc.Outbox;
import dev.waybill.spi.PackedHeaders;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;

/** How fast rows leave an outbox, with no consumer running. Every run has the same table, dead rows and all. */
final class Rates {
    private static final int KEYS = 1_000;
    private static final int SMALL = 20_000;
    private static final int ROW_BY_ROW = 2_000;
    private static final int ROUNDS = 5;
    private static final Topic<Order> ORDERS = Topic.of("rates", Order.class).keyedBy(Order::customer);
    private static final String COLUMNS = "topic, topic_settings, message_id, message_key, headers, body, size_bytes";

    private final Database database;
    private final MessageBroker broker;
    private final Semaphore sent = new Semaphore(0);
    private final AtomicLong brokerNanos = new AtomicLong();

    Rates(Database database, MessageBroker broker) {
        this.database = database;
        this.broker = measured(broker);
    }

    void report(int waiting) throws Exception {
        broker.admin().declare(ORDERS, "bench");
        makeModels("many_keys", KEYS);
        makeModels("one_key", 1);
        relay("many_keys", 5 * SMALL, 1); // To warm up.
        Run rowByRow = median(this::rowByRow);
        Run small = median(() -> relay("many_keys", SMALL, 1).get(0));
        Run oneKey = median(() -> relay("one_key", SMALL, 1).get(0));
        List<Run> tenths = relay("many_keys", waiting / KEYS * KEYS, 10);

        Map<String, Run> lines = new LinkedHashMap<>();
        lines.put("row by row", rowByRow);
        lines.put("relay, " + SMALL + " waiting", small);
        lines.put("relay, " + SMALL + " waiting, all of one key", oneKey);
        lines.put(
                "relay, " + waiting + " waiting",
                tenths.stream().reduce(Run::plus).orElseThrow());
        lines.put("  the first tenth of them", tenths.get(0));
        lines.put("  the last tenth", tenths.get(tenths.size() - 1));
        System.out.printf(
                "%n%-44s %9s %11s %9s %14s %9s%n",
                "Sending and deleting", "rows/s", "/row by row", "/" + SMALL, "us/row: broker", "the rest");
        lines.forEach((label, run) -> System.out.printf(
                "%-44s %9.0f %11.1f %9.2f %14.1f %9.1f%n",
                label,
                run.rate(),
                run.rate() / rowByRow.rate(),
                run.rate() / small.rate(),
                run.brokerNanos() / 1e3 / run.rows(),
                (run.nanos() - run.brokerNanos()) / 1e3 / run.rows()));
    }

    /** How long some rows took, and how much of that was spent in sending. */
    private record Run(int rows, long nanos, long brokerNanos) {
        double rate() {
            return rows * 1e9 / nanos;
        }

        Run plus(Run other) {
            return new Run(rows + other.rows, nanos + other.nanos, brokerNanos + other.brokerNanos);
        }
    }

    /** Keeps {@link #KEYS} real rows in a table, to be copied from. */
    private void makeModels(String table, int keys) throws Exception {
        try (Outbox writer =
                Outbox.builder(database, broker).createTables(true).relay(false).start()) {
            database.inTransaction(connection -> {
                for (int number = 0; number < KEYS; number++) {
                    writer.publish(ORDERS, OutboxBench.order(number, keys));
                }
                execute(connection, "CREATE TABLE " + table + " AS SELECT " + COLUMNS + " FROM waybill_outbox");
                execute(connection, "DELETE FROM waybill_outbox");
            });
        }
    }

    private void fill(String models, int rows) throws Exception {
        database.inTransaction(connection -> {
            for (int filled = 0; filled < rows; filled += KEYS) {
                execute(connection, "INSERT INTO waybill_outbox (" + COLUMNS + ") SELECT * FROM " + models);
            }
        });
    }

    /** The usual hand-written relay: it reads the rows in one query, and publishes and deletes each in turn. */
    private Run rowByRow() throws Exception {
        fill("many_keys", ROW_BY_ROW);
        brokerNanos.set(0);
        long start = System.nanoTime();
        try (Connection connection = database.dataSource().getConnection();
                PreparedStatement select = connection.prepareStatement(
                        "SELECT id, message_id, message_key, body, headers FROM waybill_outbox ORDER BY id");
                PreparedStatement delete = connection.prepareStatement("DELETE FROM waybill_outbox WHERE id = ?");
                ResultSet row = select.executeQuery()) {
            while (row.next()) {
                broker.forward(new EncodedMessage(
                        ORDERS,
                        row.getString(2),
                        row.getBytes(3),
                        row.getBytes(4),
                        PackedHeaders.unpack(row.getString(5).getBytes(UTF_8))));
                delete.setLong(1, row.getLong(1));
                delete.executeUpdate();
            }
        }
        return new Run(ROW_BY_ROW, System.nanoTime() - start, brokerNanos.get());
    }

    /** Some equal parts of a run, from starting the relay until its last delete has committed. */
    private List<Run> relay(String models, int rows, int parts) throws Exception {
        fill(models, rows);
        brokerNanos.set(0);
        List<Run> runs = new ArrayList<>();
        long start = System.nanoTime();
        try (Outbox outbox = Outbox.builder(database, broker).start()) {
            for (int part = 0; part < parts; part++) {
                sent.acquire(rows / parts);
                if (part == parts - 1) {
                    outbox.close();
                }
                long end = System.nanoTime();
                runs.add(new Run(rows / parts, end - start, brokerNanos.getAndSet(0)));
                start = end;
            }
            if (outbox.countWaiting() != 0 || sent.availablePermits() != 0) {
                throw new IllegalStateException("The relay did not send each row once.");
            }
        }
        return runs;
    }

    /** Counts at the broker, since counting rows in the table would take the database's time from the relay. */
    private MessageBroker measured(MessageBroker real) {
        return (MessageBroker) Proxy.newProxyInstance(
                Rates.class.getClassLoader(), new Class<?>[] {MessageBroker.class}, (proxy, method, args) -> {
                    try {
                        long start = System.nanoTime();
                        Object result = method.invoke(real, args);
                        brokerNanos.addAndGet(System.nanoTime() - start);
                        if (result instanceof List<?> receipts) {
                            sent.release(receipts.size());
                        }
                        return result;
                    } catch (InvocationTargetException e) {
                        throw e.getTargetException();
                    }
                });
    }

    private static Run median(Callable<Run> round) throws Exception {
        List<Run> runs = new ArrayList<>();
        for (int i = 0; i < ROUNDS; i++) {
            runs.add(round.call());
        }
        runs.sort(Comparator.comparingDouble(Run::rate));
        return runs.get(ROUNDS / 2);
    }
}
