package dev.waybill.rabbitmq;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Temporary files for prefetched messages that do not fit in memory. The server's prefetch counts only messages, and
 * what it has sent can be neither slowed down nor given back in order. Thread-safe.
 */
final class Overflow implements AutoCloseable {
    /** A file is deleted when all of it has been read, so a steady flow needs to move on to new ones. */
    private static final long FILE_BYTES = 64 << 20;

    private final Deque<FileChannel> files = new ArrayDeque<>();
    private long readPosition;

    /** Appends bytes. After a failure, what was appended earlier can still be read. */
    synchronized void append(byte[] first, byte[] second) throws IOException {

        if (files.isEmpty() || files.getLast().size() >= FILE_BYTES) {
            files.add(FileChannel.open(Files.createTempFile("waybill-prefetch-", null), READ, WRITE, DELETE_ON_CLOSE));
        }
        FileChannel file = files.getLast();
        long start = file.size();
        try {
            OutputStream out = Channels.newOutputStream(file.position(start));
            out.write(first);
            out.write(second);
        } catch (IOException e) {
            file.truncate(start);
            throw e;
        }
    }

    /** Takes the oldest bytes, as many as one of the appended arrays had. */
    synchronized byte[] take(int length) throws IOException {
        if (length == 0) {
            return new byte[0];
        }
        FileChannel file = files.getFirst();
        byte[] bytes = Channels.newInputStream(file.position(readPosition)).readNBytes(length);
        readPosition += length;
        if (readPosition == file.size()) {
            files.remove().close();
            readPosition = 0;
        }
        return bytes;
    }

    @Override
    public synchronized void close() throws IOException {

        while (!files.isEmpty()) {
            files.remove().close();
        }
    }
}
