package dev.waybill.examples.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.MessageBroker;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.jdbc.Database;
import dev.waybill.jdbc.Inbox;
import dev.waybill.jdbc.Outbox;
import dev.waybill.testservers.DatabaseServer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;

class OutboxPageTest {
    record Order(String id, String customer, long cents) {}

    private final Topic<Order> orders = Topic.of("orders", Order.class).keyedBy(Order::customer);

    @Test
    void billsEachSavedOrderOnce() throws Exception {
        try (DatabaseServer server = DatabaseServer.postgres();
                MessageBroker broker = MessageBroker.connect("memory://")) {
            PGSimpleDataSource dataSource = new PGSimpleDataSource();
            dataSource.setUrl(server.createDatabase());
            try (Connection connection = dataSource.getConnection();
                    Statement statement = connection.createStatement()) {
                statement.execute("CREATE TABLE orders (id text); CREATE TABLE invoices (id text)");
            }

            try (Inbox inbox = receive(dataSource, broker);
                    Outbox outbox = send(dataSource, broker, new Order("o-1", "c-7", 1999))) {
                sendOnOwnConnection(dataSource, outbox, new Order("o-2", "c-7", 500));
                await().atMost(Duration.ofMinutes(1))
                        .untilAsserted(
                                () -> assertThat(ids(dataSource, "invoices")).containsExactly("o-1", "o-2"));
                assertThat(ids(dataSource, "orders")).containsExactly("o-1", "o-2");
            }
        }
    }

    private Outbox send(DataSource dataSource, MessageBroker broker, Order order) throws Exception {
        // snippet: outbox-publish
        Database database = Database.over(dataSource);
        Outbox outbox = Outbox.builder(database, broker).createTables(true).start();

        database.inTransaction(connection -> {
            save(connection, order);
            outbox.publish(orders, order);
        });
        // end snippet
        return outbox;
    }

    private Inbox receive(DataSource dataSource, MessageBroker broker) {
        // snippet: inbox-subscribe
        Database database = Database.over(dataSource);
        Inbox inbox = Inbox.builder(database).createTables(true).start();

        broker.subscribe(
                orders,
                SubscribeOptions.group("billing").behavior(inbox),
                message -> invoice(database.connection(), message.payload()));
        // end snippet
        return inbox;
    }

    private void sendOnOwnConnection(DataSource dataSource, Outbox outbox, Order order) throws SQLException {
        try (Connection connection = dataSource.getConnection()) {
            // snippet: outbox-own-connection
            connection.setAutoCommit(false);
            save(connection, order);
            outbox.publish(connection, orders, order);
            connection.commit();
            // end snippet
        }
    }

    private static void save(Connection connection, Order order) throws SQLException {
        insert(connection, "orders", order);
    }

    private static void invoice(Connection connection, Order order) throws SQLException {
        insert(connection, "invoices", order);
    }

    private static void insert(Connection connection, String table, Order order) throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO " + table + " VALUES (?)")) {
            insert.setString(1, order.id());
            insert.executeUpdate();
        }
    }

    private static List<String> ids(DataSource dataSource, String table) throws SQLException {
        try (Connection connection = dataSource.getConnection();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT id FROM " + table + " ORDER BY id")) {
            List<String> ids = new ArrayList<>();
            while (rows.next()) {
                ids.add(rows.getString(1));
            }
            return ids;
        }
    }
}
