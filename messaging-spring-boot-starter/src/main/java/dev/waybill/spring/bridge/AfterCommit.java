package dev.waybill.spring.bridge;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Runs an action if this thread's transaction commits with the work that was done at the time of registering. */
public final class AfterCommit implements TransactionSynchronization {
    private final Runnable action;
    private final Runnable inDoubt;
    private final Set<Object> laterSavepoints = Collections.newSetFromMap(new IdentityHashMap<>(2));
    private boolean undone;

    private AfterCommit(Runnable action, Runnable inDoubt) {
        this.action = action;
        this.inDoubt = inDoubt;
    }

    /**
     * Whether this thread is in a transaction that has yet to end. In an after-commit listener or callback it is not.
     */
    public static boolean isInTransaction() {
        return canRegister() && !CommitWatch.hasCommitted();
    }

    /** Whether an action would still be run. In an {@code afterCommit} callback it would, behind the earlier ones. */
    static boolean canRegister() {
        return TransactionSynchronizationManager.isSynchronizationActive()
                && TransactionSynchronizationManager.isActualTransactionActive();
    }

    /** Registers the action, and another for a commit whose outcome is unknown. */
    public static void run(Runnable action, Runnable inDoubt) {
        TransactionSynchronizationManager.registerSynchronization(new AfterCommit(action, inDoubt));
    }

    /** The transaction's own events go before those that its after-commit listeners publish. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public void savepoint(Object savepoint) {
        laterSavepoints.add(savepoint);
    }

    @Override
    public void savepointRollback(Object savepoint) {
        undone |= !laterSavepoints.contains(savepoint);
    }

    /** Unlike {@code afterCommit}, this is called even if another synchronization throws. */
    @Override
    public void afterCompletion(int status) {
        if (!undone && status != STATUS_ROLLED_BACK) {
            (status == STATUS_COMMITTED ? action : inDoubt).run();
        }
    }
}
