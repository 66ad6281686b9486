package dev.waybill.cli;

import com.sun.jna.Library;
import com.sun.jna.Native;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Standard output, if it is a pipe on Linux. A write to a pipe succeeds whether or not anyone will read it, and a
 * reader such as {@code head} throws away the surplus of each read. Waiting for the pipe to empty after each message
 * hands the reader one at a time, so what it did not ask for is known.
 */
final class OutputPipe {
    private static final int FILE_TYPE = 0xF000;
    private static final int FIFO = 0x1000;

    /** A parent may wait for this process to end before it reads anything. */
    private static final Duration PATIENCE_FOR_FIRST_READ = Duration.ofSeconds(10);

    /** A reader that keeps up needs no longer, which spares loading the native library. */
    private static final Duration QUICK = Duration.ofMillis(20);

    private final boolean isPipe = isPipe();
    private final FileInputStream contents = new FileInputStream(FileDescriptor.out);
    private final Stopwatch sinceFirstWrite = new Stopwatch();

    /** The one call that Java lacks. */
    interface Posix extends Library {
        Posix C = Native.load("c", Posix.class);

        int poll(int[] descriptorAndEvents, int count, int millis);
    }

    private static boolean isPipe() {
        Path output = Path.of("/proc/self/fd/1");
        try {
            return Files.exists(output) && ((int) Files.getAttribute(output, "unix:mode") & FILE_TYPE) == FIFO;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** See {@link Shell#awaitReader}. */
    void awaitEmpty(long written) throws IOException, InterruptedException {
        Stopwatch waiting = new Stopwatch();
        while (isPipe && contents.available() > 0) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            if (contents.available() >= written && sinceFirstWrite.isPast(PATIENCE_FOR_FIRST_READ)) {
                return;
            }
            if (!waiting.isPast(QUICK)) {
                LockSupport.parkNanos(1_000);
            } else if (awaitHangUp() && contents.available() > 0) {
                throw new IOException("Broken pipe");
            }
        }
    }

    /** Asking for no event at all leaves only the reader's going to be reported. */
    private static boolean awaitHangUp() throws IOException {
        try {
            return Posix.C.poll(new int[] {1, 0}, 1, 5) > 0;
        } catch (LinkageError e) {
            throw new IOException(
                    "Cannot watch the pipe's reader. Write to a file, or set -Djna.tmpdir in JAVA_OPTS to a folder"
                            + " that allows programs",
                    e);
        }
    }
}
