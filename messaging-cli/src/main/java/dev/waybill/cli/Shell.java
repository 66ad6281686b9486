package dev.waybill.cli;

import dev.waybill.BrokerBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;

/** Whatever a command has from the process around it. Reading and writing end when the thread is interrupted. */
interface Shell {
    /** The standard streams, in the order of their descriptors. */
    enum Standard {
        IN,
        OUT,
        ERR
    }

    InputStream in();

    OutputStream out();

    OutputStream err();

    boolean isTerminal(Standard stream);

    Optional<String> variable(String name);

    /**
     * Blocks until whoever reads the output has taken it all, where that can be known.
     *
     * @param written how many bytes have been written so far
     * @throws IOException if the reader has gone without them
     */
    void awaitReader(long written) throws IOException, InterruptedException;

    /** Has the libraries' logs shown on the screen. */
    void showLogs(Screen screen, boolean verbose);

    BrokerBuilder builder();
}
