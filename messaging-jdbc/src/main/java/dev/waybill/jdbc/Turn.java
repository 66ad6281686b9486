package dev.waybill.jdbc;

import dev.waybill.spi.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A transaction in which one relay has an outbox to itself. The database ends it at once when the relay dies, and after
 * a set silence when the relay is frozen or cut off. Thread-safe.
 */
final class Turn implements AutoCloseable {
    /** Without it, a database that vanished in mid-statement would be waited for without end. */
    private static final int NETWORK_TIMEOUT_MILLIS = 60_000;

    private final Session session;
    private final OutboxTable table;
    private final Duration silence;
    private int poolsNetworkTimeout;
    private boolean asked;
    private boolean ended;
    private @Nullable SQLException lost;
    private volatile Deadline certainUntil = Deadline.after(Duration.ZERO);

    Turn(DataSource dataSource, OutboxTable table, Duration silence) throws SQLException {
        this.session = Session.begin(dataSource);
        this.table = table;
        this.silence = silence;
    }

    /** Returns false if another relay has the turn. */
    synchronized boolean take() throws SQLException {
        Connection connection = session.connection();
        poolsNetworkTimeout = connection.getNetworkTimeout();
        connection.setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MILLIS);
        session.readCommitted();
        asked = true;
        return run(same -> table.dialect().lock(same, table.name(), silence));
    }

    synchronized <T> T run(Sql.Step<Connection, T> statements) throws SQLException {
        if (lost != null) {
            throw lost;
        }
        Deadline renewed = Deadline.after(silence);
        T result = statements.apply(session.connection());
        certainUntil = renewed;
        return result;
    }

    /** Whether no other relay can have taken over for this one's silence. */
    boolean isHeld() {
        return !certainUntil.hasPassed();
    }

    /** Breaks the silence while the broker is waited for. */
    synchronized void keepAlive() {
        try {
            if (asked && !ended) {
                run(connection -> Sql.query(connection, "SELECT 1", row -> true));
            }
        } catch (SQLException e) {
            lost = e;
            certainUntil = Deadline.after(Duration.ZERO);
        }
    }

    synchronized void commit() throws SQLException {
        ended = true;
        session.commit();
    }

    @Override
    public synchronized void close() throws SQLException {
        try (session) {
            Connection connection = session.connection();
            try {
                if (!ended) {
                    ended = true;
                    connection.rollback();
                }
                if (asked) {
                    table.dialect().unlock(connection, table.name());
                }
                connection.setNetworkTimeout(Runnable::run, poolsNetworkTimeout);
            } catch (SQLException e) {
                connection.abort(Runnable::run); // Back in the pool, it could keep the lock for ever.
                throw e;
            }
        }
    }
}
