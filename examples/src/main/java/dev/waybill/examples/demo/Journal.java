package dev.waybill.examples.demo;

import dev.waybill.Message;
import dev.waybill.MessagingObserver;
import dev.waybill.spi.Text;
import java.io.PrintStream;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Prints the account, and keeps its outcomes so that the demo can check them. */
final class Journal implements MessagingObserver {
    private final BlockingQueue<String> outcomes = new LinkedBlockingQueue<>();
    private final PrintStream out;
    private final Duration patience;

    Journal(PrintStream out, Duration patience) {
        this.out = out;
        this.patience = patience;
    }

    void heading(String text) {
        out.println();
        out.println(text);
    }

    void say(String who, String what) {
        out.println("  %-10s %s".formatted(who, Text.printable(what)));
    }

    void record(String who, String outcome) {
        say(who, outcome);
        outcomes.add(outcome);
    }

    @Override
    public void onRetry(Message<?> message, Throwable error, Duration delay) {
        say("waybill", "attempt " + message.attempt() + " failed and will be retried: " + error.getMessage());
    }

    @Override
    public void onDeadLetter(Message<?> message, Throwable error) {
        say("waybill", "attempt " + message.attempt() + " failed for good: " + error.getMessage());
        record("waybill", "dead-lettered the order");
    }

    /** Waits for these outcomes to be the next ones, in this order. */
    void expect(String... expected) throws InterruptedException {
        for (String outcome : expected) {
            String actual = outcomes.poll(patience.toMillis(), TimeUnit.MILLISECONDS);
            check(outcome, actual == null ? "nothing in " + Text.of(patience) : actual);
        }
    }

    void expectNoMore() {
        check("nothing more", outcomes.isEmpty() ? "nothing more" : outcomes.element());
    }

    static void check(String expected, String actual) {
        if (!expected.equals(actual)) {
            throw new WrongOutcomeException(
                    "Expected " + Text.quote(expected) + ", but got " + Text.quote(actual) + ".");
        }
    }

    static final class WrongOutcomeException extends RuntimeException {
        WrongOutcomeException(String message) {
            super(message);
        }
    }
}
