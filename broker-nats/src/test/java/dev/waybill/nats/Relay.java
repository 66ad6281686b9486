package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.waybill.testservers.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A loopback TCP relay to a test's own server, which can fail as a network does. */
final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
    private final Queue<String> swallowed = new ConcurrentLinkedQueue<>();
    private volatile boolean swallowing;
    private volatile boolean refusing;

    Relay(int port) throws IOException {
        run(() -> {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                if (refusing) {
                    client.close();
                    continue;
                }
                Socket server = new Socket(InetAddress.getLoopbackAddress(), port);
                sockets.addAll(List.of(client, server));
                run(() -> copy(client, server, true));
                run(() -> copy(server, client, false));
            }
        });
    }

    String url() {
        return "nats://" + Ports.HOST + ":" + listener.getLocalPort();
    }

    /** How many clients have connected since the last cut. */
    int connections() {
        return sockets.size() / 2;
    }

    /** From now on, what clients write never reaches the server. */
    void swallow() {
        swallowing = true;
    }

    String swallowed() {
        return String.join("", swallowed);
    }

    /** Ends every connection and refuses new ones, which to the server is the death of the client's process. */
    void cut() throws IOException {
        refusing = true;
        for (Socket socket; (socket = sockets.poll()) != null; ) {
            socket.close();
        }
    }

    void mend() {
        swallowing = false;
        refusing = false;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
    }

    private void copy(Socket from, Socket to, boolean outward) throws IOException {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] bytes = new byte[8192];
            for (int count; (count = from.getInputStream().read(bytes)) >= 0; ) {
                if (outward && swallowing) {
                    swallowed.add(new String(bytes, 0, count, ISO_8859_1));
                } else {
                    to.getOutputStream().write(bytes, 0, count);
                }
            }
        }
    }

    private interface Work {
        void run() throws IOException;
    }

    private static void run(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException e) {
                // A socket was closed, which is how the relay's threads end.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }
}
