package dev.waybill.rabbitmq;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Address;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import dev.waybill.spi.TransportSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The connection for one direction of traffic, made again whenever someone needs it and it is gone. When its channels
 * run out, another is added. Thread-safe; failures are {@link TransportException}s.
 */
final class Link {
    private static final Duration REDIAL = Duration.ofMillis(200);
    private static final Duration PING_TIMEOUT = Duration.ofSeconds(3);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(1);
    private static final int SPARE_CHANNELS = 8;

    private final ConnectionFactory factory;
    private final List<String> hosts;
    private final String name;
    private final Duration timeout;
    private final List<Line> lines = new CopyOnWriteArrayList<>();
    private final BlockingQueue<Channel> spare = new ArrayBlockingQueue<>(SPARE_CHANNELS);

    /** For whatever the client would block on for longer than its caller may, and without heeding interrupts. */
    private final ExecutorService errands = Executors.newCachedThreadPool(Threads.named("errand"));

    // Guarded by this.
    private CompletableFuture<Connection> dialling = CompletableFuture.failedFuture(Faults.closed());
    private Deadline redial = Deadline.after(Duration.ZERO);

    private volatile int connectionsMade;
    private volatile int firstHost;
    private volatile boolean closed;

    /** Something done with a channel. */
    interface Call<T> {
        T with(Channel channel) throws IOException, TimeoutException, InterruptedException;
    }

    Link(ConnectionFactory factory, TransportSettings settings, String purpose) {
        this.factory = factory;
        this.hosts = settings.hosts();
        this.name = settings.name() + " (" + purpose + ")";
        this.timeout = settings.connectTimeout();
    }

    /** The limit on one call of the port, from now. */
    Deadline deadline() {
        return Deadline.after(timeout);
    }

    /** A connection that takes calls, for which it waits out an outage or an alarm. */
    Connection await(Deadline deadline) {
        while (true) {
            try {
                checkNotBlocked();
                int known = connectionsMade;
                return lines.stream()
                        .map(Line::connection)
                        .filter(Connection::isOpen)
                        .findFirst()
                        .orElseGet(() -> dial(known, deadline));
            } catch (TransportException e) {
                if (e.fault() != Fault.UNAVAILABLE || closed || !pause(deadline, REDIAL)) {
                    throw e;
                }
            }
        }
    }

    /** Sleeps before another try, and returns false if there is no time for one. */
    static boolean pause(Deadline deadline, Duration pause) {
        try {
            NANOSECONDS.sleep(Math.min(pause.toNanos(), deadline.nanosLeft()));
            return !deadline.hasPassed();
        } catch (InterruptedException e) {
            throw Faults.interrupted(e);
        }
    }

    boolean isBlocked() {
        return lines.stream().anyMatch(line -> line.blocked().isPresent());
    }

    void checkNotBlocked() {
        lines.stream().flatMap(line -> line.blocked().stream()).findFirst().ifPresent(reason -> {
            throw new TransportException(
                    Fault.UNAVAILABLE,
                    "RabbitMQ blocks publishers until its alarm clears: " + Text.printable(reason) + ".");
        });
    }

    /** A channel that is the caller's to {@link #discard}. */
    Channel open() {
        checkNotBlocked();
        while (true) {
            int known = connectionsMade;
            for (Line line : lines) {
                Channel channel = line.connection().isOpen() ? openOn(line.connection()) : null;
                if (channel != null) {
                    return channel;
                }
            }
            dial(known, deadline());
        }
    }

    /**
     * A channel in place of a closed one, on its connection if there is room, since exclusive queues belong to that.
     */
    Channel reopen(Channel old) {
        Channel channel = openOn(old.getConnection());
        return channel == null ? open() : channel;
    }

    private static @Nullable Channel openOn(Connection connection) {
        try {
            return connection.createChannel();
        } catch (IOException | ShutdownSignalException e) {
            throw Faults.translate("open a channel", e);
        }
    }

    /** Makes a call on a channel of the caller's. */
    static <T> T call(Channel channel, String action, Call<T> call) {
        try {
            return call.with(channel);
        } catch (IOException | TimeoutException | ShutdownSignalException e) {
            throw Faults.translate(action, e);
        } catch (InterruptedException e) {
            throw Faults.interrupted(e);
        }
    }

    /** Makes a call on a spare channel, since the server closes the channel of any request that it refuses. */
    <T> T call(String action, Call<T> call) {
        checkNotBlocked();
        Channel channel = spare.poll();
        while (channel != null && !channel.isOpen()) {
            channel = spare.poll();
        }
        channel = channel == null ? open() : channel;
        boolean kept = false;
        try {
            T result = call(channel, action, call);
            kept = spare.offer(channel);
            return result;
        } finally {
            if (!kept) {
                discard(channel);
            }
        }
    }

    /** The same, within a time that holds even if the server has stopped reading. */
    <T> T call(String action, Deadline deadline, Call<T> call) {
        return result(action, deadline, start(() -> call(action, call)));
    }

    boolean hasExchange(String exchange) {
        return finds("look for the exchange " + quote(exchange), channel -> channel.exchangeDeclarePassive(exchange));
    }

    boolean hasQueue(String queue) {
        return finds("look for the queue " + quote(queue), channel -> channel.queueDeclarePassive(queue));
    }

    /** How many messages of a queue are ready, and how many consumers it has. */
    AMQP.Queue.DeclareOk look(String queue) {
        return call("look at the queue " + quote(queue), channel -> channel.queueDeclarePassive(queue));
    }

    private boolean finds(String action, Call<?> look) {
        return Faults.unless(Fault.MISSING, () -> call(action, look)).isPresent();
    }

    void ping() {
        call("reach the broker", Deadline.after(PING_TIMEOUT), channel -> {
            channel.basicQos(0); // The one request that needs no right and changes nothing.
            return channel;
        });
    }

    /** Starts closing a channel. */
    void discard(Channel channel) {
        if (channel.isOpen()) {
            var unused = start(() -> abort(channel));
        }
    }

    /** Closes channels side by side, waiting for a second at most. */
    void close(Collection<Channel> channels) {
        finish(channels.stream().filter(Channel::isOpen).<Runnable>map(channel -> () -> abort(channel)));
    }

    /** Runs last errands side by side, waiting for a second at most. Their failures change nothing. */
    void finish(Stream<Runnable> tasks) {
        CompletableFuture<?>[] running = tasks.map(task -> start(() -> {
                    task.run();
                    return task;
                }))
                .toArray(CompletableFuture<?>[]::new);
        Deadline.after(CLOSE_TIMEOUT).await(CompletableFuture.allOf(running));
    }

    void close() {
        synchronized (this) {
            closed = true;
        }
        finish(lines.stream().filter(line -> line.blocked().isEmpty()).map(line -> line::close));
        lines.forEach(Line::cut);
        errands.shutdown();
    }

    private static Channel abort(Channel channel) {
        return call(channel, "close a channel", same -> {
            same.abort();
            return same;
        });
    }

    /**
     * However many wait for it, one attempt runs at a time, and a failed one stands for a moment.
     *
     * @param known how many connections had been made when the caller found none to use
     */
    private Connection dial(int known, Deadline deadline) {
        CompletableFuture<Connection> attempt;
        synchronized (this) {
            if (closed) {
                throw Faults.closed();
            }
            boolean stands = dialling.isCompletedExceptionally() && !redial.hasPassed();
            if (known == connectionsMade && dialling.isDone() && !stands) {
                redial = Deadline.after(REDIAL);
                dialling = start(this::connect);
            }
            attempt = dialling;
        }
        return result(connecting(), deadline, attempt);
    }

    private Connection connect() {
        lines.removeIf(line -> !line.connection().isOpen());
        TransportException worst = null;
        for (int tried = 0; tried < hosts.size(); tried++) {
            try {
                return adopt(new Line(factory, Address.parseAddress(hosts.get(firstHost)), name));
            } catch (IOException | TimeoutException | ShutdownSignalException e) {
                // A refusal by one host says more than the silence of another.
                worst = worst == null || worst.fault() == Fault.UNAVAILABLE ? Faults.translate(connecting(), e) : worst;
                firstHost = (firstHost + 1) % hosts.size();
            }
        }
        throw requireNonNull(worst);
    }

    private synchronized Connection adopt(Line line) {
        if (closed) {
            line.cut();
            throw Faults.closed();
        }
        lines.add(line);
        connectionsMade++;
        return line.connection();
    }

    private String connecting() {
        return "connect to " + String.join(",", hosts);
    }

    private <T> CompletableFuture<T> start(Supplier<T> errand) {
        try {
            return CompletableFuture.supplyAsync(errand, errands);
        } catch (RejectedExecutionException e) {
            return CompletableFuture.failedFuture(Faults.closed());
        }
    }

    private static <T> T result(String action, Deadline deadline, Future<T> future) {
        try {
            return future.get(deadline.nanosLeft(), NANOSECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw Faults.translate(action, e);
        } catch (InterruptedException e) {
            throw Faults.interrupted(e);
        }
    }
}
