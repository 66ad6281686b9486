package dev.waybill.cli;

import dev.waybill.BrokerBuilder;
import dev.waybill.MessageBroker;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** This process's own streams and environment. */
final class ProcessShell implements Shell {
    // Channels, because a thread that is blocked on one can be interrupted.
    private final InputStream in = Channels.newInputStream(new FileInputStream(FileDescriptor.in).getChannel());
    private final OutputStream out = Channels.newOutputStream(new FileOutputStream(FileDescriptor.out).getChannel());
    private @Nullable OutputPipe pipe;

    @Override
    public InputStream in() {
        return in;
    }

    @Override
    public OutputStream out() {
        return out;
    }

    @Override
    public OutputStream err() {
        return System.err;
    }

    /** The launcher lists the descriptors that are terminals. Without it, they all are or none is. */
    @Override
    @SuppressWarnings("SystemConsoleNull") // Console.isTerminal is newer than Java 17.
    public boolean isTerminal(Standard stream) {
        String terminals = System.getProperty("waybill.terminals");
        return terminals == null ? System.console() != null : terminals.contains(descriptor(stream));
    }

    private static String descriptor(Standard stream) {
        return switch (stream) {
            case IN -> "0";
            case OUT -> "1";
            case ERR -> "2";
        };
    }

    @Override
    public Optional<String> variable(String name) {
        return Optional.ofNullable(System.getenv(name));
    }

    @Override
    public void awaitReader(long written) throws IOException, InterruptedException {
        if (pipe == null) {
            pipe = new OutputPipe();
        }
        pipe.awaitEmpty(written);
    }

    @Override
    public void showLogs(Screen screen, boolean verbose) {
        Logs.show(screen, verbose);
    }

    @Override
    public BrokerBuilder builder() {
        return MessageBroker.builder();
    }
}
