package dev.waybill.jdbc;

import static java.util.Objects.requireNonNull;

import dev.waybill.ConfigurationException;
import dev.waybill.EncodedMessage;
import dev.waybill.Health;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingException;
import dev.waybill.PublishOptions;
import dev.waybill.Topic;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Publishes inside a database transaction: a message reaches the broker if the transaction commits, and never if it
 * does not. Thread-safe; make one for each table and broker.
 *
 * <p>Publishing writes a row and contacts no broker. A relay sends committed rows, at least once and always with the
 * same id and headers, and then deletes them. Any number of instances may run one.
 *
 * <p>Of two messages with one topic and key, the broker first stores the earlier one if they were published in one
 * transaction, or if its transaction had committed when the later one was published. A repeat may follow at any time,
 * which an {@link Inbox} makes harmless.
 */
public final class Outbox implements AutoCloseable {
    private final Database database;
    private final MessageBroker broker;
    private final OutboxTable table;
    private final Pace pace;
    private final Runnable wake;
    private final @Nullable Relay relay;

    private Outbox(Builder builder, OutboxTable table) {
        this.database = builder.database;
        this.broker = builder.broker;
        this.table = table;
        this.pace = new Pace(builder.pollInterval, System::nanoTime);
        this.wake = () -> pace.within(0);
        this.relay = builder.relay ? new Relay(database.dataSource(), table, broker, pace, builder.takeover) : null;
    }

    /** Starts describing the outbox that leads from a database to a broker. */
    public static Builder builder(Database database, MessageBroker broker) {
        return new Builder(database, broker);
    }

    /** Publishes with default options; see {@link #publish(Topic, Object, PublishOptions)}. */
    public <T> String publish(Topic<T> topic, T payload) {
        return publish(topic, payload, PublishOptions.defaults());
    }

    /**
     * {@linkplain MessageBroker#encode Encodes} a message, and {@linkplain #forward(EncodedMessage) forwards} it in
     * this thread's transaction.
     *
     * @return the message's id
     */
    public <T> String publish(Topic<T> topic, T payload, PublishOptions options) {
        return forward(broker.encode(topic, payload, options));
    }

    /**
     * Writes a message, such as an encoded event, in this thread's transaction. The relay starts on it at the commit.
     *
     * @return the message's id
     * @throws IllegalStateException if this thread is in no transaction of the {@link Database}
     * @throws MessagingException if the row was not written, with the {@link SQLException} as its cause
     */
    public String forward(EncodedMessage message) {
        try {
            write(database.connection(), message);
        } catch (SQLException e) {
            throw Sql.failure("write " + message + " to the outbox " + table.name(), e);
        }
        database.afterCommit(wake);
        return message.id();
    }

    /** Publishes with default options; see {@link #publish(Connection, Topic, Object, PublishOptions)}. */
    public <T> String publish(Connection connection, Topic<T> topic, T payload) throws SQLException {
        return publish(connection, topic, payload, PublishOptions.defaults());
    }

    /**
     * {@linkplain MessageBroker#encode Encodes} a message, and {@linkplain #forward(Connection, EncodedMessage)
     * forwards} it in the caller's own transaction.
     *
     * @return the message's id
     */
    public <T> String publish(Connection connection, Topic<T> topic, T payload, PublishOptions options)
            throws SQLException {
        return forward(connection, broker.encode(topic, payload, options));
    }

    /**
     * Writes a message in a transaction that the caller will end. The relay cannot know when, and so looks after 1 ms
     * and then at doubling intervals.
     *
     * @return the message's id
     * @throws ConfigurationException if the connection is in auto-commit mode
     */
    public String forward(Connection connection, EncodedMessage message) throws SQLException {
        write(connection, message);
        pace.expectCommit();
        return message.id();
    }

    /** What keeps this instance's relay from sending, as of its last try. It does not block. */
    public Health health() {
        return new Health(relay == null ? List.of() : relay.problems());
    }

    /** How many committed messages the broker does not hold yet, apart from those set aside. */
    public long countWaiting() {
        return call("count", table::countWaiting);
    }

    /** How many messages are set aside. */
    public long countSetAside() {
        return call("count", table::countSetAside);
    }

    /**
     * The oldest messages that were set aside, because the broker will never take them as they are. Their keys have
     * gone on without them.
     */
    public List<SetAside> setAside(int limit) {
        if (limit < 0) {
            throw new ConfigurationException("The limit must not be negative, but is " + limit + ".");
        }
        return call("read", connection -> table.listSetAside(connection, limit));
    }

    /**
     * Moves a set-aside message to the back of the outbox, in a transaction of its own.
     *
     * @return false if there is none with that {@link SetAside#sequence()}
     */
    public boolean requeue(long sequence) {
        return requeueRange(sequence, sequence) > 0;
    }

    /** Requeues every set-aside message, in order, and returns how many there were. */
    public long requeueAll() {
        return requeueRange(Long.MIN_VALUE, Long.MAX_VALUE);
    }

    /**
     * Has the relay send one more batch and stop, within 5 s. What is left, or published afterwards, waits for another
     * relay. Close the outbox before its broker and its pool. It may be repeated.
     */
    @Override
    public void close() {
        if (relay != null) {
            relay.close();
        }
    }

    private void write(Connection connection, EncodedMessage message) throws SQLException {
        Sql.requireTransaction(connection, "the message would be sent even if the work around it failed");
        table.add(connection, message);
    }

    private long requeueRange(long first, long last) {
        long count = call("requeue in", connection -> table.requeue(connection, first, last));
        wake.run();
        return count;
    }

    private <T> T call(String verb, Sql.Step<Connection, T> work) {
        try {
            return Session.call(database.dataSource(), work);
        } catch (SQLException e) {
            throw Sql.failure(verb + " the outbox " + table.name(), e);
        }
    }

    /** Describes an outbox. Not thread-safe. */
    public static final class Builder {
        private final Database database;
        private final MessageBroker broker;
        private TableName table = Schema.OUTBOX.defaultName();
        private boolean createTables;
        private boolean relay = true;
        private Duration pollInterval = Duration.ofSeconds(1);
        private Duration takeover = Duration.ofSeconds(10);

        private Builder(Database database, MessageBroker broker) {
            this.database = requireNonNull(database, "database");
            this.broker = requireNonNull(broker, "broker");
        }

        /**
         * Names the table, as {@code name} or {@code schema.name}; {@code waybill_outbox} by default. The table for
         * set-aside messages adds {@code _aside} to it. A table leads to one broker, so each broker needs its own.
         */
        public Builder table(String name) {
            table = TableName.parse(name);
            return this;
        }

        /** Whether missing tables are created. By default they are left to the application's migrations. */
        public Builder createTables(boolean create) {
            createTables = create;
            return this;
        }

        /** Whether this instance runs a relay, as it does by default. */
        public Builder relay(boolean run) {
            relay = run;
            return this;
        }

        /** How often an idle relay looks for the rows of instances that have no relay or have died; 1 s by default. */
        public Builder pollInterval(Duration interval) {
            pollInterval = Limits.between("pollInterval", interval, Duration.ofMillis(1), 7);
            return this;
        }

        /** How long this relay can keep the others waiting while it is frozen or cut off; 10 s by default. */
        public Builder takeoverAfter(Duration silence) {
            takeover = Limits.between("takeoverAfter", silence, Duration.ofSeconds(1), 7);
            return this;
        }

        /**
         * Checks the tables, and starts the relay.
         *
         * @throws ConfigurationException if a table is missing, or the database is of another kind
         * @throws MessagingException if the database fails
         */
        public Outbox start() {
            Dialect dialect = Schema.OUTBOX.prepare(database.dataSource(), table, createTables);
            Outbox outbox = new Outbox(this, new OutboxTable(dialect, table));
            if (outbox.relay != null) {
                outbox.relay.start();
            }
            return outbox;
        }
    }
}
