package dev.waybill.testservers.servicebus;

import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A client's socket. Its first byte tells which protocol it speaks. */
final class Peer {
    private final SocketChannel socket;
    private final SelectionKey key;
    private final Namespace namespace;
    private final Runnable wantsToWrite;
    private @Nullable Conversation conversation;

    /** It adds itself to {@code unflushed} whenever it may have something to send. */
    Peer(SocketChannel socket, Selector selector, Namespace namespace, Set<Peer> unflushed) throws IOException {
        this.socket = socket;
        this.namespace = namespace;
        this.wantsToWrite = () -> unflushed.add(this);
        socket.configureBlocking(false);
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        this.key = socket.register(selector, SelectionKey.OP_READ, this);
    }

    boolean speaksAmqp() {
        return conversation instanceof AmqpConnection;
    }

    /** Reads what has come. Returns false if the connection is at its end. */
    boolean read(ByteBuffer buffer) throws IOException {
        int count = socket.read(buffer.clear());
        if (count > 0) {
            if (conversation == null) {
                byte first = buffer.get(0);
                if (first < 'A' || first > 'Z') {
                    // Neither "AMQP" nor an HTTP method: most likely TLS, which would wait for an answer for ever.
                    return false;
                }
                conversation = first == 'A'
                        ? new AmqpConnection(namespace, wantsToWrite)
                        : new HttpConnection(new AtomApi(namespace));
            }
            conversation.receive(buffer.flip());
        }
        wantsToWrite.run();
        return count >= 0;
    }

    /** Writes what the socket will take. Returns false if the connection is at its end. */
    boolean flush() throws IOException {
        if (conversation == null) {
            return true;
        }
        for (ByteBuffer output = conversation.output(); output.hasRemaining(); output = conversation.output()) {
            int count = socket.write(output);
            if (count == 0) {
                key.interestOps(SelectionKey.OP_READ | SelectionKey.OP_WRITE);
                return true;
            }
            conversation.sent(count);
        }
        key.interestOps(SelectionKey.OP_READ);
        return !conversation.isOver();
    }

    void tick() {
        if (conversation != null) {
            conversation.tick();
        }
    }

    void close() throws IOException {
        try (socket) {
            if (conversation != null) {
                conversation.ended();
            }
        }
    }
}
