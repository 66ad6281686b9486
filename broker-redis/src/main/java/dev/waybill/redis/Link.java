package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.spi.Causes;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.internal.HostAndPort;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.protocol.RedisCommand;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One connection to one node. It never reconnects, follows a redirection or sends anything twice, so one thread's
 * commands run in order until it dies. Thread-safe; futures complete on its I/O thread, and fail with a
 * {@link TransportException}.
 */
final class Link {
    /** Longer than any read blocks. */
    private static final int QUIET_SECONDS_BEFORE_PING = 3;

    final HostAndPort address;

    /** Completes once Lettuce has let go of the connection. */
    final CompletableFuture<Boolean> gone = new CompletableFuture<>();

    private final StatefulRedisConnection<byte[], byte[]> connection;
    private final Runnable doubtAddress;
    private final Runnable leaveNode;
    private final AtomicInteger quietSeconds = new AtomicInteger();
    private final AtomicBoolean closed = new AtomicBoolean();

    /**
     * {@code doubtAddress} is run on any sign that another node may have taken this one's place, and {@code leaveNode}
     * when that is certain.
     */
    Link(
            HostAndPort address,
            StatefulRedisConnection<byte[], byte[]> connection,
            Runnable doubtAddress,
            Runnable leaveNode) {
        this.address = address;
        this.connection = connection;
        this.doubtAddress = doubtAddress;
        this.leaveNode = leaveNode;
    }

    /** Sends a command. An argument is bytes, a collection of arguments, or anything else as its text. */
    CompletableFuture<Reply> call(CommandType type, Object... arguments) {
        return call(new ReplyOutput(), type, arguments);
    }

    CompletableFuture<Reply> call(ReplyOutput output, CommandType type, Object... arguments) {
        CommandArgs<byte[], byte[]> encoded = new CommandArgs<>(ByteArrayCodec.INSTANCE);
        encode(List.of(arguments), encoded);
        AsyncCommand<byte[], byte[], Reply> command = new AsyncCommand<>(new Command<>(type, output, encoded));
        connection.dispatch(command);
        return watch(command);
    }

    private static void encode(Collection<?> arguments, CommandArgs<byte[], byte[]> encoded) {
        for (Object argument : arguments) {
            if (argument instanceof Collection<?> several) {
                encode(several, encoded);
            } else {
                encoded.add(
                        argument instanceof byte[] bytes
                                ? bytes
                                : argument.toString().getBytes(UTF_8));
            }
        }
    }

    /** Takes note of how a command ends, and classifies its failure. */
    <T> CompletableFuture<T> watch(CompletableFuture<T> command) {
        return command.handle((reply, failure) -> {
            if (failure == null) {
                heard();
                return reply;
            }
            TransportException fault = Faults.ofClient(address, failure);
            if (fault.fault() == Fault.UNAVAILABLE) {
                doubt();
            }
            if (fault.getCause() != null) { // Not the server's word, so later replies may be out of step.
                close();
            }
            Causes.of(failure).forEach(cause -> refused(cause.getMessage()));
            throw fault;
        });
    }

    /**
     * Notes an error of the server's. A demoted primary keeps its connections, and only a new one finds the successor
     * that has its host name.
     */
    void refused(@Nullable String error) {
        if (error != null && error.startsWith("READONLY")) {
            leaveNode.run();
        }
    }

    /** Sends commands in one write. The caller tells the link what became of them. */
    void send(List<? extends RedisCommand<byte[], byte[], ?>> commands) {
        connection.dispatch(commands);
    }

    /** The node has answered something. */
    void heard() {
        quietSeconds.set(0);
    }

    /** The node may no longer serve what it did. */
    void doubt() {
        doubtAddress.run();
    }

    /**
     * Finds out a connection that has died without a word. Called each second; it counts calls and not time, so a pause
     * of this process is not held against the server.
     */
    void beat(long patienceSeconds) {
        int quiet = quietSeconds.incrementAndGet();
        if (!connection.isOpen() || quiet > QUIET_SECONDS_BEFORE_PING + patienceSeconds) {
            doubt();
            close();
        } else if (quiet == QUIET_SECONDS_BEFORE_PING) {
            connection.async().ping().whenComplete((pong, refusal) -> heard());
        }
    }

    boolean isOpen() {
        return connection.isOpen() && !closed.get();
    }

    /** Fails whatever is unanswered. Never blocks. */
    void close() {
        if (closed.compareAndSet(false, true)) {
            var unused = connection.closeAsync().whenComplete((done, failure) -> gone.complete(true));
        }
    }
}
