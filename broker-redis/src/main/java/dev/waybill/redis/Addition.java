package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Parcel;
import io.lettuce.core.protocol.CommandType;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The command that sends one parcel to one partition.
 *
 * @param wire the whole command in Redis's protocol. Lettuce would encode it piece by piece on its one I/O thread.
 */
record Addition(int partition, CommandType type, ByteBuffer wire) {
    private static final Duration REQUEST_RETENTION = Duration.ofMinutes(10);
    private static final byte[] NEXT_ID = {'*'};

    /** A type's mark, a length and two line ends. */
    private static final int MOST_FRAMING = 1 + 10 + 4;

    /** Adds to a stream, but never creates one: that would be a stream without the groups that had been on it. */
    static Function<Parcel, Addition> toStreams(Kind kind, List<String> streams) {
        List<List<byte[]>> starts = streams.stream()
                .map(stream -> words("XADD", stream, "NOMKSTREAM"))
                .toList();
        return parcel -> {
            int partition = parcel.partition();
            List<byte[]> words = new ArrayList<>(12);
            words.addAll(starts.get(partition));
            if (kind == Kind.REQUESTS) { // They must not pile up while nothing responds.
                words.addAll(
                        words("MINID", "~", Long.toString(System.currentTimeMillis() - REQUEST_RETENTION.toMillis())));
            }
            words.add(NEXT_ID);
            words.addAll(EntryFormat.toFields(parcel));
            return new Addition(partition, CommandType.XADD, encode(words));
        };
    }

    static Function<Parcel, Addition> toChannel(String channel) {
        List<byte[]> start = words("SPUBLISH", channel);
        return parcel -> new Addition(
                0, CommandType.SPUBLISH, encode(List.of(start.get(0), start.get(1), EntryFormat.toMessage(parcel))));
    }

    private static List<byte[]> words(String... words) {
        return Stream.of(words).map(word -> word.getBytes(UTF_8)).toList();
    }

    private static ByteBuffer encode(List<byte[]> words) {
        int size = MOST_FRAMING;
        for (byte[] word : words) {
            size += MOST_FRAMING + word.length;
        }
        ByteBuffer wire = ByteBuffer.allocate(size);
        endLine(putNumber(wire.put((byte) '*'), words.size()));
        for (byte[] word : words) {
            endLine(endLine(putNumber(wire.put((byte) '$'), word.length)).put(word));
        }
        return wire.flip();
    }

    private static ByteBuffer putNumber(ByteBuffer wire, int number) {
        return (number < 10 ? wire : putNumber(wire, number / 10)).put((byte) ('0' + number % 10));
    }

    private static ByteBuffer endLine(ByteBuffer wire) {
        return wire.put((byte) '\r').put((byte) '\n');
    }
}
