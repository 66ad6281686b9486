package dev.waybill.cli;

import java.time.Duration;
import java.util.Timer;
import java.util.TimerTask;

/** Reports on long work from a thread of its own, until it is closed. */
final class Progress implements AutoCloseable {
    private final Timer timer = new Timer("progress", true);
    private final Runnable end;
    private boolean closed;

    Progress(Duration period, Runnable report, Runnable end) {
        this.end = end;
        timer.schedule(
                new TimerTask() {
                    @Override
                    public void run() {
                        unlessClosed(report);
                    }
                },
                period.toMillis(),
                period.toMillis());
    }

    private synchronized void unlessClosed(Runnable report) {
        if (!closed) {
            report.run();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        timer.cancel();
        end.run();
    }
}
