package dev.waybill.cli;

import static dev.waybill.spi.Text.quote;

import dev.waybill.Message;
import dev.waybill.MessagingObserver;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Counts the expired messages that a subscription passes over, and tells of those that the library does not log. */
final class Skipped implements MessagingObserver {
    private final Screen screen;
    private final AtomicLong count = new AtomicLong();

    Skipped(Screen screen) {
        this.screen = screen;
    }

    @Override
    public void onTtlExpired(Message<?> message, Duration age) {
        count.incrementAndGet();
        screen.warn("Passed over message " + quote(message.id()) + ", which has expired.");
    }

    @Override
    public void onDeadLetter(Message<?> message, Throwable error) {
        count.incrementAndGet();
    }

    long count() {
        return count.get();
    }
}
