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
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;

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

    Rates(Database database, MessageBroker broker) {
        this.database = database;
        this.broker = broker;
    }

    void report(int waiting) throws Exception {
        broker.admin().declare(ORDERS, "bench");
        makeModels("many_keys", KEYS);
        makeModels("one_key", 1);
        relay("many_keys", 5 * SMALL, 1); // To warm up.
        double rowByRow = median(this::rowByRow);
        double small = median(() -> relay("many_keys", SMALL, 1)[0]);
        double oneKey = median(() -> relay("one_key", SMALL, 1)[0]);
        double[] tenths = relay("many_keys", waiting / KEYS * KEYS, 10);
        double seconds = 0;
        for (double rate : tenths) {
            seconds += 1 / rate;
        }

        System.out.printf("%n%-44s %9s %11s %9s%n", "Sending and deleting", "rows/s", "/row by row", "/" + SMALL);
        List.of(
                        new Line("row by row", rowByRow),
                        new Line("relay, " + SMALL + " waiting", small),
                        new Line("relay, " + SMALL + " waiting, all of one key", oneKey),
                        new Line("relay, " + waiting + " waiting", tenths.length / seconds),
                        new Line("  the first tenth of them", tenths[0]),
                        new Line("  the last tenth", tenths[tenths.length - 1]))
                .forEach(line -> System.out.printf(
                        "%-44s %9.0f %11.1f %9.2f%n",
                        line.label(), line.rate(), line.rate() / rowByRow, line.rate() / small));
    }

    private record Line(String label, double rate) {}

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
    private double rowByRow() throws Exception {
        fill("many_keys", ROW_BY_ROW);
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
        return ROW_BY_ROW * 1e9 / (System.nanoTime() - start);
    }

    /** The rate in each of some equal parts of a run, from starting the relay until its last delete has committed. */
    private double[] relay(String models, int rows, int parts) throws Exception {
        fill(models, rows);
        Semaphore sent = new Semaphore(0);
        double[] rates = new double[parts];
        long start = System.nanoTime();
        try (Outbox outbox = Outbox.builder(database, counting(sent)).start()) {
            for (int part = 0; part < parts; part++) {
                sent.acquire(rows / parts);
                if (part == parts - 1) {
                    outbox.close();
                }
                long end = System.nanoTime();
                rates[part] = 1e9 * rows / parts / (end - start);
                start = end;
            }
            if (outbox.countWaiting() != 0 || sent.availablePermits() != 0) {
                throw new IllegalStateException("The relay did not send each row once.");
            }
        }
        return rates;
    }

    /** Counts at the broker, since counting rows in the table would take the database's time from the relay. */
    private MessageBroker counting(Semaphore sent) {
        return (MessageBroker) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {MessageBroker.class}, (proxy, method, args) -> {
                    try {
                        Object result = method.invoke(broker, args);
                        if (result instanceof List<?> receipts) {
                            sent.release(receipts.size());
                        }
                        return result;
                    } catch (InvocationTargetException e) {
                        throw e.getTargetException();
                    }
                });
    }

    private static double median(Callable<Double> round) throws Exception {
        double[] rates = new double[ROUNDS];
        for (int i = 0; i < ROUNDS; i++) {
            rates[i] = round.call();
        }
        Arrays.sort(rates);
        return rates[ROUNDS / 2];
    }
}
