package dev.waybill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.EncodedMessage;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Shows bodies to people. */
final class Bodies {
    private Bodies() {}

    /** The bytes as text, if they are UTF-8. */
    static Optional<String> text(byte[] bytes) {
        try {
            return Optional.of(UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
        } catch (CharacterCodingException e) {
            return Optional.empty();
        }
    }

    static String readable(byte @Nullable [] body) {
        if (body == null) {
            return "(tombstone)";
        }
        if (body.length == 0) {
            return "(empty)";
        }
        return text(body)
                .map(text -> text.contains("\n") && Json.isValue(body) ? new String(Json.compact(body), UTF_8) : text)
                .orElseGet(() -> "(%s, as Base64) %s"
                        .formatted(
                                Screen.count(body.length, "byte"),
                                Base64.getEncoder().encodeToString(body)));
    }

    /** The line above a body. */
    static String heading(Instant time, EncodedMessage message, Map<String, String> headers) {
        StringBuilder line = new StringBuilder(Table.text(time) + "  " + message.id());
        if (message.key() != null) {
            line.append("  key ").append(readable(message.key()));
        }
        headers.forEach(
                (name, value) -> line.append("  ").append(name).append('=').append(value));
        return line.toString();
    }
}
