package dev.waybill.pubsub;

import dev.waybill.conformance.Server;
import dev.waybill.testservers.Ports;
import dev.waybill.testservers.PubSubServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashSet;
import java.util.Set;

/** The way to the emulator, which can be cut. Killing the emulator itself would lose what it had confirmed. */
final class Relay implements Server, AutoCloseable {
    private final int target = Emulator.server().port();
    private final int port = Ports.free();
    private final Set<Socket> sockets = new HashSet<>();
    private ServerSocket listener;

    private interface Io {
        void run() throws IOException;
    }

    Relay() {
        restart();
    }

    String url() {
        return "pubsub://%s?emulator=%s:%d".formatted(PubSubServer.PROJECT, Ports.HOST, port);
    }

    @Override
    public synchronized void restart() {
        try {
            ServerSocket open = new ServerSocket(port, 200, InetAddress.getLoopbackAddress());
            listener = open;
            inBackground(() -> {
                while (true) {
                    join(open, open.accept());
                }
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private synchronized void join(ServerSocket from, Socket client) throws IOException {
        if (from.isClosed()) {
            client.close();
            return;
        }
        Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
        copy(client, server);
        copy(server, client);
    }

    private void copy(Socket from, Socket to) throws IOException {
        sockets.add(from);
        to.setTcpNoDelay(true);
        inBackground(() -> {
            try (from;
                    to) {
                from.getInputStream().transferTo(to.getOutputStream());
            }
        });
    }

    @Override
    public synchronized void kill() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
        sockets.clear();
    }

    @Override
    public void close() throws IOException {
        kill();
    }

    private static void inBackground(Io work) {
        Thread thread = new Thread(
                () -> {
                    try {
                        work.run();
                    } catch (IOException cut) {
                        // A closed socket is how each of these ends.
                    }
                },
                "relay");
        thread.setDaemon(true);
        thread.start();
    }
}
