package dev.waybill.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.Header;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Headers that attributes cannot hold one by one, spread over {@code waybill-overflow-0} and its successors. Percent
 * encoding may triple their size, which 100 attributes could not carry, so this is Base64: of each name and value after
 * its length in four bytes, with -1 for a null value. This is part of the stored format.
 */
final class Overflow {
    static final String PREFIX = "waybill-overflow-";
    static final int LONGEST_VALUE = 1024;

    private static final String FIRST = PREFIX + 0;

    private Overflow() {}

    static void write(List<Header> headers, Map<String, String> attributes) {
        List<byte[]> names =
                headers.stream().map(header -> header.name().getBytes(UTF_8)).toList();
        int size = 0;
        for (int i = 0; i < headers.size(); i++) {
            byte[] value = headers.get(i).value();
            size += 2 * Integer.BYTES + names.get(i).length + (value == null ? 0 : value.length);
        }
        ByteBuffer bytes = ByteBuffer.allocate(size);
        for (int i = 0; i < headers.size(); i++) {
            byte[] value = headers.get(i).value();
            bytes.putInt(names.get(i).length).put(names.get(i)).putInt(value == null ? -1 : value.length);
            if (value != null) {
                bytes.put(value);
            }
        }
        String text = Base64.getEncoder().encodeToString(bytes.array());
        for (int start = 0; start < text.length(); start += LONGEST_VALUE) {
            attributes.put(
                    PREFIX + start / LONGEST_VALUE,
                    text.substring(start, Math.min(text.length(), start + LONGEST_VALUE)));
        }
    }

    /** Empty if there is no overflow, or if another producer has used its names for something else. */
    static Optional<List<Header>> read(Map<String, String> attributes) {
        if (!attributes.containsKey(FIRST)) {
            return Optional.empty();
        }
        StringBuilder text = new StringBuilder();
        for (int part = 0; attributes.containsKey(PREFIX + part); part++) {
            text.append(attributes.get(PREFIX + part));
        }
        try {
            ByteBuffer bytes = ByteBuffer.wrap(Base64.getDecoder().decode(text.toString()));
            List<Header> headers = new ArrayList<>();
            while (bytes.hasRemaining()) {
                String name = new String(take(bytes, bytes.getInt()), UTF_8);
                int length = bytes.getInt();
                headers.add(new Header(name, length == -1 ? null : take(bytes, length)));
            }
            return Optional.of(headers);
        } catch (IllegalArgumentException | BufferUnderflowException e) {
            return Optional.empty();
        }
    }

    private static byte[] take(ByteBuffer bytes, int length) {
        if (length < 0 || length > bytes.remaining()) {
            throw new BufferUnderflowException();
        }
        byte[] taken = new byte[length];
        bytes.get(taken);
        return taken;
    }
}
