package dev.waybill.jdbc;

import java.sql.Connection;
import javax.sql.DataSource;

/**
 * The application's database and its transactions, each of which belongs to one thread. Implement it to have the
 * {@link Outbox} and the {@link Inbox} join a framework's transactions. Thread-safe.
 */
public interface Database {

    /** Plain JDBC transactions over a connection pool. Make one for each pool, and share it. */
    static Database over(DataSource dataSource) {
        return new PlainDatabase(dataSource);
    }

    /** Gives connections that belong to no transaction. */
    DataSource dataSource();

    /**
     * The connection of this thread's transaction. Do not commit or close it.
     *
     * @throws IllegalStateException if this thread is in no transaction
     */
    Connection connection();

    /**
     * Runs work in this thread's transaction, or else in a new one, which has committed when this returns. Whatever the
     * work throws is thrown on as it is, and dooms the whole transaction: a new one that cannot commit throws.
     */
    void inTransaction(Work work) throws Exception;

    /**
     * Runs a quick action once this thread's transaction has committed. One that is given twice may run only once.
     *
     * @throws IllegalStateException if this thread is in no transaction
     */
    void afterCommit(Runnable action);

    /** What is done inside a transaction. */
    @FunctionalInterface
    interface Work {
        /** Does it, leaving the connection open and uncommitted. */
        void run(Connection connection) throws Exception;
    }
}
