package dev.waybill.spring.autoconfigure;

import org.springframework.core.Ordered;

/** The orders of the starter's customizers, and so of their behaviours, from the outermost. */
final class Layers {
    static final int TELEMETRY = -300;
    static final int METERS = -200;
    static final int VALIDATION = -100;
    static final int BEANS = 0;

    /** The transaction is as short as it can be, and behaviours see whether it committed. */
    static final int INBOX = Ordered.LOWEST_PRECEDENCE;

    private Layers() {}
}
