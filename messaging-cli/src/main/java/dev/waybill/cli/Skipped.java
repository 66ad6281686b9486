package dev.waybill.cli;

import static dev.waybill.spi.Text.quote;

import dev.waybill.Message;
import dev.waybill.MessagingObserver;
import java.time.Duration;

/** Tells the operator of the messages that a subscription passes over, which the library does not log. */
final class Skipped implements MessagingObserver {
    private final Screen screen;

    Skipped(Screen screen) {
        this.screen = screen;
    }

    @Override
    public void onTtlExpired(Message<?> message, Duration age) {
        screen.warn("Passed over message " + quote(message.id()) + ", which has expired.");
    }
}
