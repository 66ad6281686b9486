package dev.waybill;

import static dev.waybill.spi.Text.quote;

import org.jspecify.annotations.Nullable;

/**
 * Another instance has taken this one's transactional id, so this one commits nothing more. A commit that was under way
 * at that moment may have gone through.
 */
public final class TransactionFencedException extends ConfigurationException {
    /** The loss of that id. */
    public TransactionFencedException(String transactionalId, @Nullable Throwable cause) {
        super(
                "Another instance has taken the transactional id %s, so this one can commit nothing more. Give each instance its own transactionalId, and restart this one if it is still wanted."
                        .formatted(quote(transactionalId)),
                cause);
    }
}
