package dev.waybill.opentelemetry;

import dev.waybill.Message;
import dev.waybill.spi.Text;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** The ids that were in this thread's MDC, which closing puts back. */
record LogContext(@Nullable String messageId, @Nullable String correlationId) implements AutoCloseable {
    private static final String MESSAGE_ID = "messageId";
    private static final String CORRELATION_ID = "correlationId";
    private static final int LONGEST = 256;

    /** Puts a message's ids in. Another producer's may be any text. */
    static LogContext of(Message<?> message) {
        return swap(loggable(message.id()), loggable(message.correlationId()));
    }

    /** Takes the ids out. */
    static LogContext ofNone() {
        return swap(null, null);
    }

    @Override
    public void close() {
        set(MESSAGE_ID, messageId);
        set(CORRELATION_ID, correlationId);
    }

    private static LogContext swap(@Nullable String messageId, @Nullable String correlationId) {
        LogContext before = new LogContext(MDC.get(MESSAGE_ID), MDC.get(CORRELATION_ID));
        set(MESSAGE_ID, messageId);
        set(CORRELATION_ID, correlationId);
        return before;
    }

    private static void set(String name, @Nullable String value) {
        if (value == null) {
            MDC.remove(name);
        } else {
            MDC.put(name, value);
        }
    }

    private static String loggable(String id) {
        return Text.printable(Text.shorten(id, LONGEST));
    }
}
