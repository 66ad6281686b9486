package dev.waybill.testservers.servicebus;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The thread that serves every socket, runs the timers, and does what other threads ask of the server. */
final class EventLoop {
    private static final System.Logger LOG = System.getLogger(EventLoop.class.getName());
    private static final long TICK_MILLIS = 1000;

    /** Work for the loop's thread. */
    interface Task<T> {
        T run() throws IOException;
    }

    private final Namespace namespace;
    private final Selector selector;
    private final Thread thread = new Thread(this::run, "service-bus-stand-in");
    private final ConcurrentLinkedQueue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final Set<Peer> peers = new HashSet<>();
    private final Set<Peer> unflushed = new LinkedHashSet<>();
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(256 * 1024);
    private @Nullable ServerSocketChannel listener;
    private long lastTick = System.nanoTime();
    private volatile boolean stopping;

    EventLoop(Namespace namespace) {
        this.namespace = namespace;
        try {
            selector = Selector.open();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        thread.setDaemon(true);
        thread.start();
    }

    /** From any other thread: runs the task on the loop, and blocks until it is done. */
    <T> T call(Task<T> task) {
        CompletableFuture<T> result = new CompletableFuture<>();
        tasks.add(() -> {
            try {
                result.complete(task.run());
            } catch (IOException | RuntimeException e) {
                result.completeExceptionally(e);
            }
        });
        selector.wakeup();
        try {
            CompletableFuture.anyOf(result, ended).join();
        } catch (CompletionException e) {
            throw new IllegalStateException(e.getMessage(), e.getCause());
        }
        if (!result.isDone()) {
            throw new IllegalStateException("The Service Bus stand-in is closed.");
        }
        return result.join();
    }

    /**
     * From any other thread: closes every socket and blocks until that is done. It throws what broke the loop, if
     * anything did.
     */
    void stop() {
        stopping = true;
        selector.wakeup();
        ended.join();
    }

    void listen(int port) throws IOException {
        listener = ServerSocketChannel.open();
        listener.setOption(StandardSocketOptions.SO_REUSEADDR, true);
        listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 1024);
        listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
    }

    void stopListening() throws IOException {
        if (listener != null) {
            listener.close();
            listener = null;
        }
        dropConnections();
    }

    void dropConnections() throws IOException {
        for (Peer peer : List.copyOf(peers)) {
            drop(peer);
        }
        // A registered channel really closes only at the next selection.
        selector.selectNow(key -> {});
    }

    int amqpConnections() {
        return (int) peers.stream().filter(Peer::speaksAmqp).count();
    }

    private void run() {
        try (selector) {
            try {
                while (!stopping) {
                    turn();
                }
            } finally {
                stopListening();
            }
        } catch (IOException | RuntimeException | Error e) {
            LOG.log(System.Logger.Level.ERROR, "The Service Bus stand-in has broken down.", e);
            ended.completeExceptionally(e);
        }
        ended.complete(null);
    }

    private void turn() throws IOException {
        long wait = Math.min(TICK_MILLIS, namespace.timeline.untilNext());
        // A task's own selection can swallow the wake-up for a later one.
        if (wait == 0 || !tasks.isEmpty()) {
            selector.selectNow();
        } else {
            selector.select(wait);
        }
        for (SelectionKey key : selector.selectedKeys()) {
            if (key.attachment() instanceof Peer peer) {
                serve(peer, () -> peer.read(buffer));
            } else {
                accept();
            }
        }
        selector.selectedKeys().clear();
        namespace.timeline.runDue();
        for (Runnable task; (task = tasks.poll()) != null; ) {
            task.run();
        }
        if (System.nanoTime() - lastTick >= TimeUnit.MILLISECONDS.toNanos(TICK_MILLIS)) {
            lastTick = System.nanoTime();
            peers.forEach(Peer::tick);
        }
        while (!unflushed.isEmpty()) {
            Peer peer = unflushed.iterator().next();
            unflushed.remove(peer);
            serve(peer, peer::flush);
        }
    }

    private void accept() throws IOException {
        for (SocketChannel socket; listener != null && (socket = listener.accept()) != null; ) {
            peers.add(new Peer(socket, selector, namespace, unflushed));
        }
    }

    private void serve(Peer peer, Task<Boolean> step) throws IOException {
        boolean goesOn = false;
        try {
            goesOn = step.run();
        } catch (IOException e) {
            LOG.log(System.Logger.Level.DEBUG, "A client has gone.", e);
        } catch (RuntimeException e) {
            LOG.log(System.Logger.Level.ERROR, "The Service Bus stand-in drops a connection that it cannot serve.", e);
        }
        if (!goesOn) {
            drop(peer);
        }
    }

    private void drop(Peer peer) throws IOException {
        peers.remove(peer);
        peer.close();
        unflushed.remove(peer);
    }
}
