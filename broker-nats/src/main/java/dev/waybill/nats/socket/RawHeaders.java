package dev.waybill.nats.socket;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/**
 * Keeps the client from parsing the headers of stored messages. The server stores any bytes there, but the client's
 * reader thread dies of a value such as {@code Zürich}, and would do so again on every redelivery.
 *
 * <p>So {@code HMSG subject sid $JS.ACK.x 12 34} is passed on as {@code MSG subject sid $JS.ACK.x|12 34}: a message
 * whose data starts with 12 bytes of headers. Everything else passes unchanged.
 */
public final class RawHeaders {
    /** Stands between the reply subject and the length of the headers. */
    public static final char MARK = '|';

    private static final byte[] HMSG = "HMSG ".getBytes(ISO_8859_1);
    private static final byte[] MSG = "MSG ".getBytes(ISO_8859_1);
    private static final byte[] ACK = "$JS.ACK.".getBytes(ISO_8859_1);
    private static final int CRLF = 2;

    private final Source source;
    private final byte[] buffer = new byte[64 << 10];
    private int start;
    private int end;

    /** How many bytes from {@link #start} belong to an operation whose line has been dealt with. */
    private long cleared;

    /** Reads as {@link InputStream#read(byte[], int, int)} does. */
    interface Source {
        int read(byte[] target, int offset, int length) throws IOException;
    }

    RawHeaders(Source source) {
        this.source = source;
    }

    /** Blocks until there is something to pass on. Returns its length, or -1 at the end. */
    int read(byte[] target, int offset, int length) throws IOException {
        int passed = 0;
        while (passed < length) {
            if (start < end && (cleared > 0 || clearOperation())) {
                int count = (int) Math.min(cleared, Math.min(end - start, length - passed));
                System.arraycopy(buffer, start, target, offset + passed, count);
                start += count;
                cleared -= count;
                passed += count;
            } else if (passed > 0) {
                break;
            } else if (!fill()) {
                return -1;
            }
        }
        return passed;
    }

    private boolean fill() throws IOException {
        System.arraycopy(buffer, start, buffer, 0, end - start);
        end -= start;
        start = 0;
        if (end == buffer.length) {
            throw new IOException("The server sent a protocol line of more than " + end + " bytes.");
        }
        int count = source.read(buffer, end, buffer.length - end);
        end += Math.max(0, count);
        return count >= 0;
    }

    /** Returns false if the next line is not all here yet. */
    private boolean clearOperation() {
        int lineFeed = start;
        while (lineFeed < end && buffer[lineFeed] != '\n') {
            lineFeed++;
        }
        if (lineFeed == end) {
            return false;
        }
        long payload = 0;
        boolean hasHeaders = isAt(HMSG, start);
        if (hasHeaders || isAt(MSG, start)) {
            int beforeSize = spaceBefore(lineFeed);
            for (int i = beforeSize + 1; i < lineFeed - 1; i++) {
                payload = 10 * payload + buffer[i] - '0';
            }
            payload += CRLF;
            int beforeHeaderSize = spaceBefore(beforeSize);
            if (hasHeaders && isAt(ACK, spaceBefore(beforeHeaderSize) + 1)) {
                buffer[beforeHeaderSize] = MARK;
                start++;
            }
        }
        cleared = lineFeed + 1 - start + payload;
        return true;
    }

    private boolean isAt(byte[] word, int at) {
        return at + word.length <= end && Arrays.equals(buffer, at, at + word.length, word, 0, word.length);
    }

    private int spaceBefore(int index) {
        int at = Math.max(start, index - 1);
        while (at > start && buffer[at] != ' ') {
            at--;
        }
        return at;
    }
}
