package dev.waybill.examples.demo;

import dev.waybill.BrokerBuilder;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingException;
import java.io.PrintStream;
import java.time.Duration;

/** Runs the {@link Story} on the broker at a URL. Exits with 1 if the outcome is wrong, and 2 if the broker fails. */
public final class Demo {

    private Demo() {}

    public static void main(String[] args) throws InterruptedException {
        String url = args.length == 0 ? "memory://" : args[0];
        try {
            run(MessageBroker.builder().url(url), System.out, Duration.ofMinutes(2));
        } catch (Journal.WrongOutcomeException e) {
            System.err.println("The outcome is wrong. " + e.getMessage());
            System.exit(1);
        } catch (MessagingException e) {
            System.err.println("The demo cannot run. " + e.getMessage());
            System.exit(2);
        }
    }

    static void run(BrokerBuilder builder, PrintStream out, Duration patience) throws InterruptedException {
        Journal journal = new Journal(out, patience);
        ThisRunOnly thisRun = new ThisRunOnly(journal);
        try (MessageBroker broker = builder.name("demo")
                .observer(journal)
                .egress(thisRun)
                .ingress(thisRun)
                .build()) {
            broker.closeOnShutdown();
            new Story(broker, journal).play();
        }
        journal.expectNoMore();
        journal.heading("The outcome is right: four orders charged once each, one refunded, none lost.");
    }
}
