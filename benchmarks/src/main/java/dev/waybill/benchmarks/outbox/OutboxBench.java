package dev.waybill.benchmarks.outbox;

import com.zaxxer.hikari.HikariDataSource;
import dev.waybill.MessageBroker;
import dev.waybill.benchmarks.Order;
import dev.waybill.jdbc.Database;
import dev.waybill.testservers.DatabaseServer;
import dev.waybill.testservers.TestServer;
import dev.waybill.testservers.TestServer.Tuning;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** Measures the outbox on a database that flushes each commit to disk, over a broker; it starts both. */
public final class OutboxBench {
    private static final String NOTE = "x".repeat(160);

    private OutboxBench() {}

    /** Takes the database's name, the broker's, and how many rows wait in the longest run. */
    public static void main(String[] args) throws Exception {
        if (!args[2].strip().matches("[1-9][0-9]{4,8}")) {
            System.err.println("The rows waiting must be a number from 10000 to 999999999.");
            System.exit(2);
        }
        try (DatabaseServer server = DatabaseServer.start(args[0], Tuning.FULL_SPEED);
                TestServer brokerServer = TestServer.start(args[1], Tuning.FULL_SPEED);
                MessageBroker broker = MessageBroker.connect(brokerServer.url());
                HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl(server.createDatabase());
            Database database = Database.over(pool);
            System.out.printf(
                    "Java %s, %d cores, %s, %s, JSON of about 256 bytes%n",
                    Runtime.version(), Runtime.getRuntime().availableProcessors(), args[0], args[1]);
            new Latency(database, broker).report();
            new Rates(database, broker).report(Integer.parseInt(args[2].strip()));
        }
    }

    static Order order(int number, int keys) {
        return new Order(number, "customer-" + (number % keys), "sku-1", 1, 1999, "EUR", NOTE);
    }

    static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
