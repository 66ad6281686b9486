package dev.waybill.jdbc;

import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/** Background threads that do not keep the JVM alive, like the broker's own. */
final class Daemons {
    private Daemons() {}

    static ScheduledExecutorService named(String name, int count) {
        return Executors.newScheduledThreadPool(count, task -> {
            Thread thread = new Thread(null, task, name, 0, false);
            thread.setDaemon(true);
            return thread;
        });
    }
}
