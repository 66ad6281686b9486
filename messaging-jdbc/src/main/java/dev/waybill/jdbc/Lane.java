package dev.waybill.jdbc;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The rows of one key of a topic, or with no key all of the topic's. */
record Lane(String topic, @Nullable ByteBuffer key) {

    static Lane of(RowFormat.Row row) {
        byte[] key = row.key();
        return new Lane(row.topic(), key == null ? null : ByteBuffer.wrap(key));
    }

    Lane wholeTopic() {
        return new Lane(topic, null);
    }
}
