package dev.waybill.rabbitmq;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.impl.DefaultExceptionHandler;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One connection, with the socket under it. The client's own ways of closing wait for a write that may be stuck. */
final class Line {
    private static final int GOODBYE_MILLIS = 500;

    private final Connection connection;
    private volatile @Nullable Socket socket;
    private volatile @Nullable String blocked;

    /** Connects to one host. */
    Line(ConnectionFactory settings, Address host, String name) throws IOException, TimeoutException {
        ConnectionFactory factory = settings.clone();
        factory.setSocketConfigurator(settings.getSocketConfigurator().andThen(opened -> socket = opened));
        factory.setExceptionHandler(new DefaultExceptionHandler() {
            /** Whoever was using the connection reports this. */
            @Override
            public void handleUnexpectedConnectionDriverException(Connection failed, Throwable failure) {
                cut();
            }
        });
        connection = factory.newConnection(Threads.INLINE, () -> List.of(host), name);
        connection.addBlockedListener(reason -> blocked = reason, () -> blocked = null);
    }

    Connection connection() {
        return connection;
    }

    /** Why the server has stopped reading from it, if it has. */
    Optional<String> blocked() {
        return Optional.ofNullable(connection.isOpen() ? blocked : null);
    }

    /** Says goodbye, which blocks for as long as a write is stuck. */
    void close() {
        connection.abort(GOODBYE_MILLIS);
    }

    /** Resets the socket, which ends whatever waits on the connection. */
    void cut() {
        try (Socket open = socket) {
            if (open != null) {
                open.setSoLinger(true, 0);
            }
        } catch (IOException alreadyClosed) {
            // That is the aim.
        }
    }
}
