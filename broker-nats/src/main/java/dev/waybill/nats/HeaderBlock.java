package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.nats.client.impl.Headers;

/**
 * Outgoing headers, written straight to their bytes. The client's own class checks each, keeps it in two maps, copies
 * both and walks them again, which is a third of what a publish costs. This one offers only what publishing asks of it.
 */
final class HeaderBlock extends Headers {
    private final StringBuilder lines = new StringBuilder(256).append("NATS/1.0\r\n");
    private int count;

    HeaderBlock() {
        super(null, true);
    }

    /** Adds a header whose name and value are known to be printable ASCII. */
    void append(String name, String value) {
        lines.append(name).append(':').append(value).append("\r\n");
        count++;
    }

    @Override
    public boolean isEmpty() {
        return count == 0;
    }

    @Override
    public int serializedLength() {
        return lines.length() + 2;
    }

    @Override
    public byte[] getSerialized() {
        return (lines + "\r\n").getBytes(ISO_8859_1);
    }

    @Override
    public int serializeToArray(int position, byte[] target) {
        byte[] bytes = getSerialized();
        System.arraycopy(bytes, 0, target, position, bytes.length);
        return bytes.length;
    }
}
