package dev.waybill;

import dev.waybill.spi.Text;
import java.time.Duration;

/** The builder's factories had not finished in time. A delivery is kept, and waits again without using an attempt. */
public final class ChainGateTimeoutException extends MessagingException {

    /** A wait that ran out. */
    public ChainGateTimeoutException(Duration timeout) {
        super("The builder's factories were still running after "
                + Text.of(timeout)
                + ". Move slow work out of them, or raise chainReadyTimeout.");
    }
}
