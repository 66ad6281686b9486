package dev.waybill.jdbc;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.ConfigurationException;
import dev.waybill.IngressBehavior;
import dev.waybill.Message;
import dev.waybill.MessagingException;
import dev.waybill.Subscription;
import dev.waybill.TryLaterException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a message one effect on the database, however often it is delivered. Thread-safe; subscriptions may share it.
 *
 * <p>As a behaviour it runs the handler in a transaction of the {@link Database}, and records there the message's id
 * with its topic and group. A message that is recorded already is settled without being handled, and a copy that
 * arrives meanwhile waits for the outcome. When the handler throws, its work and the record are rolled back together.
 *
 * <p>A batch is one transaction, so a failure undoes even what its handler has marked as done, and that is tried again.
 * A broadcast or a request has no group: it is handled in a transaction every time. A pull is refused: an error is
 * logged, and its messages wait. Its reader can call {@link #record} instead.
 */
public final class Inbox implements IngressBehavior, AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Inbox.class);
    private static final Duration PURGE_INTERVAL = Duration.ofMinutes(1);
    private static final Duration REFUSAL_WAIT = Duration.ofSeconds(30);

    private final Database database;
    private final TableName name;
    private final InboxTable table;
    private final Duration retention;
    private final ScheduledExecutorService cleaner;
    private final Set<String> refusedPulls = ConcurrentHashMap.newKeySet();

    @SuppressWarnings("ThreadLocalUsage") // Each inbox has its own transactions.
    private final ThreadLocal<@Nullable Batch> batches = new ThreadLocal<>();

    /** The messages whose entries into this behaviour nest on one thread, and so share a transaction. */
    private static final class Batch {
        /** Whether one of them failed, perhaps before the handler, and left its record in the transaction. */
        boolean spoiled;
    }

    private Inbox(Builder builder, Dialect dialect) {
        this.database = builder.database;
        this.name = builder.table;
        this.table = new InboxTable(dialect, name);
        this.retention = builder.retention;
        this.cleaner = Daemons.named("waybill-inbox-" + name, 1);
    }

    /** Starts describing an inbox. */
    public static Builder builder(Database database) {
        return new Builder(database);
    }

    @Override
    public void handle(Message<?> message, Chain chain) throws Exception {
        if (chain.subscription().isPull()) {
            throw refusal(chain.subscription());
        }
        chain.allOrNothing();
        Batch enclosing = batches.get();
        Batch batch = enclosing == null ? new Batch() : enclosing;
        batches.set(batch);
        try {
            database.inTransaction(connection -> {
                boolean grouped = message.group().isPresent();
                if (grouped && !record(connection, message)) {
                    return;
                }
                chain.proceed();
                if (batch.spoiled) {
                    throw new TryLaterException(
                            Duration.ZERO); // These messages are not to blame, so no attempt is used.
                }
                if (grouped && enclosing == null) {
                    checkWhole(connection, message);
                }
            });
        } catch (Exception | Error e) {
            batch.spoiled = true;
            throw e;
        } finally {
            batches.set(enclosing);
        }
    }

    /** The messages are not to blame, so they wait, and are not dead-lettered. */
    private TryLaterException refusal(Subscription pull) {
        ConfigurationException cause = new ConfigurationException(
                "An inbox cannot guard the pull of %s, whose reader is outside its transaction. Give the inbox to subscriptions only, and call inbox.record in the reader's own transaction."
                        .formatted(pull.topic()));
        if (refusedPulls.add(pull.topic())) {
            log.error("{}", cause.getMessage());
        }
        return new TryLaterException(REFUSAL_WAIT, cause);
    }

    /**
     * Records a message in a transaction of the handler's own, in place of using this inbox as a behaviour. It blocks
     * while another transaction that has recorded the message is open.
     *
     * @return false if the group has handled the message, which must then be left alone
     * @throws ConfigurationException if the connection is in auto-commit mode, or the message came to no group
     */
    public boolean record(Connection connection, Message<?> message) throws SQLException {
        Sql.requireTransaction(connection, "the message would count as handled even if its handler failed");
        if (message.group().isEmpty()) {
            throw new ConfigurationException(
                    "An inbox records what a group has handled, and a broadcast or a request has none. Subscribe with a group.");
        }
        return table.add(connection, message);
    }

    /** Stops removing old records. Messages are still recorded. It may be repeated. */
    @Override
    public void close() {
        cleaner.shutdownNow();
    }

    /**
     * Guards against a handler that returned with its work undone. After an error that it caught, PostgreSQL answers
     * the commit with a silent rollback, and MariaDB may have begun another transaction.
     */
    private void checkWhole(Connection connection, Message<?> message) throws SQLException, InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException("The handler was interrupted, so its work is rolled back.");
        }
        if (!table.has(connection, message)) {
            throw new SQLTransactionRollbackException(
                    "The transaction for message %s was rolled back while its handler ran. Let the handler throw what the database throws."
                            .formatted(quote(message.id())));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Closing ends it.
    private void startCleaner() {
        long interval = Math.min(PURGE_INTERVAL.toMillis(), retention.toMillis());
        cleaner.scheduleWithFixedDelay(this::purge, interval, interval, MILLISECONDS);
    }

    void purge() {
        try {
            int deleted;
            do {
                deleted = Session.call(database.dataSource(), connection -> table.purge(connection, retention));
            } while (deleted == InboxTable.PURGE_ROWS && !cleaner.isShutdown());
        } catch (SQLException | RuntimeException e) {
            if (!cleaner.isShutdown()) {
                log.warn("Could not remove old records from the inbox {}, and will try again: {}", name, Sql.reason(e));
            }
        }
    }

    /** Describes an inbox. Not thread-safe. */
    public static final class Builder {
        private final Database database;
        private TableName table = Schema.INBOX.defaultName();
        private boolean createTables;
        private Duration retention = Duration.ofDays(30);

        private Builder(Database database) {
            this.database = requireNonNull(database, "database");
        }

        /** Names the table, as {@code name} or {@code schema.name}; {@code waybill_inbox} by default. */
        public Builder table(String name) {
            table = TableName.parse(name);
            return this;
        }

        /** Whether a missing table is created. By default it is left to the application's migrations. */
        public Builder createTables(boolean create) {
            createTables = create;
            return this;
        }

        /**
         * How long records are kept, by the database's clock; 30 days by default. A repeat that comes later is handled
         * again. Of the inboxes that share a table, the shortest retention counts.
         */
        public Builder retention(Duration age) {
            retention = Limits.between("retention", age, Duration.ofSeconds(1), 36_500);
            return this;
        }

        /**
         * Checks the table, and starts removing old records in the background.
         *
         * @throws ConfigurationException if the table is missing, or the database is of another kind
         * @throws MessagingException if the database fails
         */
        public Inbox start() {
            Inbox inbox = new Inbox(this, Schema.INBOX.prepare(database.dataSource(), table, createTables));
            inbox.startCleaner();
            return inbox;
        }
    }
}
