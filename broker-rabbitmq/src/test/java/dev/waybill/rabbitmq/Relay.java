package dev.waybill.rabbitmq;

import dev.waybill.BrokerBuilder;
import dev.waybill.MessageBroker;
import dev.waybill.testservers.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Passes connections on to a port, until it is told to fail in the ways that networks do. */
final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicInteger accepted = new AtomicInteger();
    private volatile State state = State.PASSING;

    enum State {
        PASSING,
        /** Closes each connection, as the system does for a process that is killed. */
        REFUSING,
        /** Drops every byte, and closes nothing. */
        SILENT
    }

    Relay(int port) throws IOException {
        var unused = threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                accepted.incrementAndGet();
                if (state == State.REFUSING) {
                    client.close();
                } else {
                    Socket server = new Socket(InetAddress.getLoopbackAddress(), port);
                    sockets.addAll(List.of(client, server));
                    threads.execute(() -> copy(client, server));
                    threads.execute(() -> copy(server, client));
                }
            }
        });
    }

    String host() {
        return Ports.HOST + ":" + listener.getLocalPort();
    }

    BrokerBuilder builder() {
        return MessageBroker.builder().url("amqp://" + host()).closeTimeout(Duration.ofSeconds(2));
    }

    int accepted() {
        return accepted.get();
    }

    void set(State next) throws IOException {
        state = next;
        if (next == State.REFUSING) {
            for (Socket socket : sockets) {
                socket.close();
            }
        }
    }

    private void copy(Socket from, Socket to) {
        byte[] chunk = new byte[1 << 16];
        try {
            to.setTcpNoDelay(true);
            for (int length; (length = from.getInputStream().read(chunk)) >= 0; ) {
                if (state == State.PASSING) {
                    to.getOutputStream().write(chunk, 0, length);
                }
            }
            if (state == State.PASSING) {
                to.close();
            }
        } catch (IOException closed) {
            // The other direction, or the test, has ended the connection.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        set(State.REFUSING);
        threads.shutdown();
    }
}
