package dev.waybill.redis;

import static dev.waybill.spi.Text.quote;

import dev.waybill.spi.Layout.Keying;
import java.util.List;
import java.util.stream.Stream;

/**
 * A topic as it was found on Redis.
 *
 * @param streams each partition's key
 * @param trimmed whether what every group has settled is removed
 */
record StoredTopic(String name, Keys keys, Keying keying, List<String> streams, boolean trimmed) {

    /** The keys for a script: these, and then the streams. */
    List<String> streamsAfter(String... others) {
        return Stream.concat(Stream.of(others), streams.stream()).toList();
    }

    @Override
    public String toString() {
        return "the topic " + quote(name);
    }
}
