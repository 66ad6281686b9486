package dev.waybill.redis;

import dev.waybill.Position;
import dev.waybill.spi.Frame;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message from a stream. */
record Entry(int shard, String id, int deliveries, Frame content) implements Received {

    /** Reads {@code [id, [name, value, ...]]}. */
    static Entry of(int shard, Reply entry, int deliveries) {
        Reply fields = entry.get(1);
        List<byte[]> bytes = new ArrayList<>(fields.size());
        for (int i = 0; i < fields.size(); i++) {
            bytes.add(fields.get(i).bytes());
        }
        return new Entry(shard, entry.get(0).text(), deliveries, EntryFormat.fromFields(bytes));
    }

    /** Whether a read's allowance had run out before this entry, so that it has only its id. */
    static boolean isOmitted(Reply entry) {
        return entry.get(1).isNull();
    }

    @Override
    public @Nullable Position position() {
        return EntryIds.position(shard, id);
    }

    @Override
    public long timestamp() {
        return EntryIds.millis(id);
    }
}
