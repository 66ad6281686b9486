package dev.waybill.cli;

import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Runs the command as a process. Ctrl-C and SIGTERM interrupt it, and the process waits for it to finish cleanly. */
public final class Main {
    /** Longer than a send may stay unconfirmed and a broker take to close. */
    private static final long SECONDS_TO_STOP = 90;

    private Main() {}

    /** Takes the command line. */
    public static void main(String[] args) {
        Locale.setDefault(Locale.ROOT);
        // Otherwise picocli looks through every jar for classes that are not there.
        System.setProperty("picocli.disable.closures", "true");
        System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");

        Thread command = Thread.currentThread();
        CountDownLatch finished = new CountDownLatch(1);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(command, finished)));
        Exit exit;
        try {
            exit = Waybill.run(new ProcessShell(), args);
        } finally {
            finished.countDown();
        }
        System.exit(exit.code());
    }

    private static void stop(Thread command, CountDownLatch finished) {
        command.interrupt();
        try {
            if (!finished.await(SECONDS_TO_STOP, TimeUnit.SECONDS)) {
                System.err.println("waybill: gave up waiting for the broker. Unsettled messages will come again.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
