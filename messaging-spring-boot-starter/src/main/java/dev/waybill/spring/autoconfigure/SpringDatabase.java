package dev.waybill.spring.autoconfigure;

import static java.util.Objects.requireNonNull;

import dev.waybill.jdbc.Database;
import dev.waybill.spring.bridge.AfterCommit;
import java.sql.Connection;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Lets the outbox and the inbox join the transactions that Spring runs on a data source. */
final class SpringDatabase implements Database {
    private final DataSource dataSource;
    private final PlatformTransactionManager transactions;

    SpringDatabase(DataSource dataSource, PlatformTransactionManager transactions) {
        this.dataSource = dataSource instanceof TransactionAwareDataSourceProxy proxy
                ? requireNonNull(proxy.getTargetDataSource())
                : dataSource;
        this.transactions = transactions;
    }

    @Override
    public DataSource dataSource() {
        return dataSource;
    }

    @Override
    public Connection connection() {
        if (AfterCommit.isInTransaction()
                && TransactionSynchronizationManager.getResource(dataSource) instanceof ConnectionHolder holder) {
            return holder.getConnection();
        }
        throw new IllegalStateException(
                "This thread has no open transaction on the outbox's DataSource. Publish from a @Transactional method, called through its proxy.");
    }

    @Override
    public void inTransaction(Work work) throws Exception {
        // In an after-commit listener the ended transaction is still bound, and joining it would commit nothing.
        TransactionStatus status = transactions.getTransaction(new DefaultTransactionDefinition(
                AfterCommit.isInTransaction()
                        ? TransactionDefinition.PROPAGATION_REQUIRED
                        : TransactionDefinition.PROPAGATION_REQUIRES_NEW));
        try {
            work.run(connection());
        } catch (Throwable failure) {
            rollBack(status, failure);
            throw failure;
        }
        transactions.commit(status);
    }

    private void rollBack(TransactionStatus status, Throwable failure) {
        try {
            transactions.rollback(status);
        } catch (RuntimeException e) {
            failure.addSuppressed(e);
        }
    }

    @Override
    public void afterCommit(Runnable action) {
        AfterCommit.run(action, action);
    }
}
