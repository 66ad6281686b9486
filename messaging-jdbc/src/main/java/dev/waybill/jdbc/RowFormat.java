package dev.waybill.jdbc;

import static dev.waybill.spi.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.Compression;
import dev.waybill.ConfigurationException;
import dev.waybill.EncodedMessage;
import dev.waybill.Header;
import dev.waybill.Topic;
import dev.waybill.spi.PackedHeaders;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a message is stored in an outbox. Rows outlive deployments, so this is a data format. All its text is ASCII. */
final class RowFormat {
    static final String COLUMNS = "topic, topic_settings, message_id, message_key, headers, body, size_bytes";

    private static final String KEYED = "keyed";
    private static final String PARTITIONS = "partitions";
    private static final String COMPRESSION = "compression";
    private static final String ALLOWS_NO_SUBSCRIBERS = "allowsNoSubscribers";

    private RowFormat() {}

    /** A row as it was read, which someone may have written by hand. */
    @SuppressWarnings("ArrayRecordComponent") // Rows are never compared.
    record Row(
            long id,
            String topic,
            String settings,
            String messageId,
            byte @Nullable [] key,
            String headers,
            byte @Nullable [] body) {

        /** Reads the id, followed by {@link #COLUMNS}. */
        static Row read(ResultSet row) throws SQLException {
            return new Row(
                    row.getLong(1),
                    row.getString(2),
                    row.getString(3),
                    row.getString(4),
                    row.getBytes(5),
                    row.getString(6),
                    row.getBytes(7));
        }

        /** The topic's descriptor; throws if the row makes no sense. */
        Topic<?> descriptor() {
            Topic<?> described = Topic.bytes(topic);
            for (Header setting : unpack(settings)) {
                described = switch (setting.name()) {
                    case KEYED -> described.keyed();
                    case PARTITIONS -> described.partitions(Integer.parseInt(setting.text()));
                    case COMPRESSION -> described.compression(Compression.valueOf(setting.text()));
                    case ALLOWS_NO_SUBSCRIBERS -> described.allowingNoSubscribers();
                    default ->
                        throw new ConfigurationException("Its topic has the unknown setting " + quote(setting.name()));
                };
            }
            return described;
        }

        /** The message; throws if the row makes no sense. */
        EncodedMessage message(Topic<?> descriptor) {
            return new EncodedMessage(descriptor, URLDecoder.decode(messageId, UTF_8), key, body, unpack(headers));
        }
    }

    /** The values of {@link #COLUMNS}. */
    static @Nullable Object[] values(EncodedMessage message) {
        String headers = pack(message.headers());
        return new @Nullable Object[] {
            message.topic().name(),
            settings(message.topic()),
            id(message.id()),
            message.key(),
            headers,
            message.body(),
            length(message.key()) + headers.length() + length(message.body())
        };
    }

    /** An id as text that every character set holds, and that no padding confuses with another. */
    static String id(String id) {
        return URLEncoder.encode(id, UTF_8);
    }

    private static String settings(Topic<?> topic) {
        List<Header> settings = new ArrayList<>();
        settings.add(Header.of(PARTITIONS, Integer.toString(topic.partitions())));
        if (topic.isKeyed()) {
            settings.add(new Header(KEYED, null));
        }
        if (topic.allowsNoSubscribers()) {
            settings.add(new Header(ALLOWS_NO_SUBSCRIBERS, null));
        }
        topic.compression().ifPresent(compression -> settings.add(Header.of(COMPRESSION, compression.name())));
        return pack(settings);
    }

    private static String pack(List<Header> headers) {
        return new String(PackedHeaders.pack(headers), UTF_8);
    }

    private static List<Header> unpack(String packed) {
        return PackedHeaders.unpack(packed.getBytes(UTF_8));
    }

    private static int length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }
}
