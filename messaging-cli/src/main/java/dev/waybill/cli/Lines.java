package dev.waybill.cli;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Splits a stream into lines of bytes, without their endings or a byte order mark. */
final class Lines {
    /** Room for the largest message that any broker takes, as Base64. */
    static final int LONGEST = 24 << 20;

    private final InputStream in;
    private byte[] buffer = new byte[64 << 10];
    private int start;
    private int end;
    private long number;
    private boolean afterCarriageReturn;
    private boolean exhausted;

    Lines(InputStream in) {
        this.in = in;
    }

    /** The number of the last line returned, from 1. */
    long number() {
        return number;
    }

    /** Blocks for the next line, and no further. Returns null at the end. */
    byte @Nullable [] next() throws IOException {
        int searched = 0;
        do {
            if (afterCarriageReturn && start < end) {
                afterCarriageReturn = false;
                start += buffer[start] == '\n' ? 1 : 0;
            }
            for (int i = start + searched; i < end; i++) {
                if (buffer[i] == '\n' || buffer[i] == '\r') {
                    afterCarriageReturn = buffer[i] == '\r';
                    return take(i, i + 1);
                }
            }
            searched = end - start;
        } while (fill());
        return start == end ? null : take(end, end);
    }

    private byte[] take(int stop, int next) {
        int from = startsWith(stop, 0xEF, 0xBB) && stop - start > 2 && buffer[start + 2] == (byte) 0xBF
                ? start + 3
                : start;
        if (number == 0 && (startsWith(stop, 0xFF, 0xFE) || startsWith(stop, 0xFE, 0xFF))) {
            throw Failure.badInput("The input is UTF-16. Save it as UTF-8.");
        }

        start = next;
        number++;
        return Arrays.copyOfRange(buffer, from, stop);
    }

    private boolean startsWith(int stop, int first, int second) {
        return stop - start > 1 && buffer[start] == (byte) first && buffer[start + 1] == (byte) second;
    }

    private boolean fill() throws IOException {
        if (exhausted) {
            return false; // A terminal would wait for a second Ctrl-D.
        }
        if (end == buffer.length) {
            makeRoom();
        }
        // A channel copies through a native buffer as large as the request.
        int read = in.read(buffer, end, Math.min(buffer.length - end, 64 << 10));
        exhausted = read < 0;
        end += Math.max(read, 0);
        return !exhausted;
    }

    private void makeRoom() {
        int held = end - start;
        if (held > LONGEST) {
            throw tooLong();
        }
        byte[] next = start > 0 ? buffer : new byte[Math.min(2 * held, LONGEST + 1)];
        System.arraycopy(buffer, start, next, 0, held);
        buffer = next;
        start = 0;
        end = held;
    }

    static Failure tooLong() {
        return Failure.badInput(
                "It is longer than 24 MiB, which no broker takes. Give each message a line of its own.");
    }
}
