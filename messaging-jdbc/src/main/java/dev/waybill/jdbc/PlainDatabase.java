package dev.waybill.jdbc;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLTransactionRollbackException;
import java.util.LinkedHashSet;
import java.util.Set;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Transactions with no framework. */
final class PlainDatabase implements Database {
    private final DataSource dataSource;

    @SuppressWarnings("ThreadLocalUsage") // A thread may be in a transaction on each of several databases.
    private final ThreadLocal<@Nullable Open> current = new ThreadLocal<>();

    private static final class Open {
        final Connection connection;
        final Set<Runnable> afterCommit = new LinkedHashSet<>();
        boolean doomed;

        Open(Connection connection) {
            this.connection = connection;
        }
    }

    PlainDatabase(DataSource dataSource) {
        this.dataSource = requireNonNull(dataSource, "dataSource");
    }

    @Override
    public DataSource dataSource() {
        return dataSource;
    }

    @Override
    public Connection connection() {
        return open().connection;
    }

    @Override
    public void afterCommit(Runnable action) {
        open().afterCommit.add(requireNonNull(action, "action"));
    }

    @Override
    public void inTransaction(Work work) throws Exception {
        Open joined = current.get();
        if (joined == null) {
            begin(work).forEach(Runnable::run);
            return;
        }
        try {
            work.run(joined.connection);
        } catch (Exception | Error e) {
            joined.doomed = true;
            throw e;
        }
    }

    private Set<Runnable> begin(Work work) throws Exception {
        try (Session session = Session.begin(dataSource)) {
            Open open = new Open(session.connection());
            current.set(open);
            work.run(open.connection);
            if (open.doomed) {
                // It has no cause, since a permanent one would condemn the other messages of a batch.
                throw new SQLTransactionRollbackException(
                        "The transaction was rolled back, because work that had joined it failed.");
            }
            session.commit();
            return open.afterCommit;
        } finally {
            current.remove();
        }
    }

    private Open open() {
        Open open = current.get();
        if (open == null) {
            throw new IllegalStateException("This thread is in no transaction of this Database. Call this inside"
                    + " inTransaction(...) or a handler that has the inbox, or pass a connection of your own.");
        }
        return open;
    }
}
