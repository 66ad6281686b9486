package dev.waybill.spring.bridge;

import java.util.ArrayList;
import java.util.List;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Tells a transaction that has committed from an open one, which Spring does not while it calls
 * {@link TransactionSynchronization#afterCommit}. The mark is a synchronization, so it is suspended with its
 * transaction.
 */
public final class CommitWatch implements TransactionExecutionListener {
    /** How many of this thread's transactions are marked. It spares open ones a search of their synchronizations. */
    private static final ThreadLocal<Integer> MARKS = ThreadLocal.withInitial(() -> 0);

    private static final TransactionSynchronization MARK = new TransactionSynchronization() {
        @Override
        public void afterCompletion(int status) {
            MARKS.set(MARKS.get() - 1);
        }
    };

    private CommitWatch() {}

    /** Watches that manager's transactions. */
    public static void install(ConfigurableTransactionManager manager) {
        List<TransactionExecutionListener> listeners = new ArrayList<>(manager.getTransactionExecutionListeners());
        listeners.add(new CommitWatch());
        manager.setTransactionExecutionListeners(listeners);
    }

    /** Whether this thread's transaction is past taking work. Synchronization must be active. */
    static boolean hasCommitted() {
        return MARKS.get() > 0
                && TransactionSynchronizationManager.getSynchronizations().contains(MARK);
    }

    /** Spring calls this after the synchronizations' own {@code beforeCommit}, and also for a savepoint. */
    @Override
    public void beforeCommit(TransactionExecution transaction) {
        if (transaction.isNewTransaction() && AfterCommit.isInTransaction()) {
            TransactionSynchronizationManager.registerSynchronization(MARK);
            MARKS.set(MARKS.get() + 1);
        }
    }
}
