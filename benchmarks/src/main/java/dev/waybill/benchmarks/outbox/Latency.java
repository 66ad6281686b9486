package dev.waybill.benchmarks.outbox;

import static dev.waybill.benchmarks.outbox.OutboxBench.execute;

import dev.waybill.MessageBroker;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.benchmarks.Order;
import dev.waybill.jdbc.Database;
import dev.waybill.jdbc.Outbox;
import java.sql.Connection;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The time from the call that commits to the start of the handler, for one message at a time. */
final class Latency {
    private static final int WARM_UP = 500;
    private static final int SAMPLES = 500;
    private static final Topic<Order> ORDERS = Topic.of("latency", Order.class).keyedBy(Order::customer);
    private static final String WORK = "INSERT INTO work VALUES (1)";

    private final Database database;
    private final MessageBroker broker;
    private long committing;

    private enum Way {
        DIRECT("commit, then publish (not atomic)"),
        OUTBOX("outbox, in a Database's transaction"),
        OWN_CONNECTION("outbox, on the caller's connection");

        final String label;

        Way(String label) {
            this.label = label;
        }
    }

    Latency(Database database, MessageBroker broker) {
        this.database = database;
        this.broker = broker;
    }

    void report() throws Exception {
        database.inTransaction(connection -> execute(connection, "CREATE TABLE work (n integer)"));
        BlockingQueue<Long> handled = new LinkedBlockingQueue<>();
        Way[] ways = Way.values();
        double[][] millis = new double[ways.length][SAMPLES];
        try (Subscription subscription = broker.subscribe(ORDERS, "bench", message -> handled.add(System.nanoTime()));
                Outbox outbox =
                        Outbox.builder(database, broker).createTables(true).start()) {
            for (int sample = -WARM_UP; sample < SAMPLES; sample++) {
                for (int way = 0; way < ways.length; way++) {
                    send(ways[way], outbox, OutboxBench.order(sample, 1_000));
                    long nanos = handled.take() - committing;
                    if (sample >= 0) {
                        millis[way][sample] = nanos / 1e6;
                        Thread.sleep(3); // So that the relay has gone idle.
                    }
                }
            }
        }
        System.out.printf("%n%-44s %9s %9s %8s%n", "Commit to handler", "median ms", "99% ms", "ratio");
        for (int way = 0; way < ways.length; way++) {
            Arrays.sort(millis[way]);
            double median = millis[way][SAMPLES / 2];
            System.out.printf(
                    "%-44s %9.2f %9.2f %8.2f%n",
                    ways[way].label, median, millis[way][SAMPLES * 99 / 100], median / millis[0][SAMPLES / 2]);
        }
    }

    private void send(Way way, Outbox outbox, Order order) throws Exception {
        if (way == Way.OWN_CONNECTION) {
            try (Connection connection = database.dataSource().getConnection()) {
                connection.setAutoCommit(false);
                execute(connection, WORK);
                outbox.publish(connection, ORDERS, order);
                committing = System.nanoTime();
                connection.commit();
            }
            return;
        }
        database.inTransaction(connection -> {
            execute(connection, WORK);
            if (way == Way.OUTBOX) {
                outbox.publish(ORDERS, order);
            }
            committing = System.nanoTime();
        });
        if (way == Way.DIRECT) {
            broker.publish(ORDERS, order);
        }
    }
}
