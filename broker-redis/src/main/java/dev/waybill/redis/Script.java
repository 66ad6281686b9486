package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lettuce.core.protocol.CommandType;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The Lua scripts, each described in its own file. They are sent whole, since a call by hash can fail and would then be
 * repeated out of turn. None carries a message's body.
 */
enum Script {
    RECORD_LAYOUT,
    DECLARE_STREAMS,
    DECLARE_GROUP,
    RENEW,
    COUNT_MEMBERS,
    CLAIM,
    UNCLAIM,
    TAKE_OVER,
    VERIFY,
    ADOPT,
    ACK,
    DISCARD,
    POSITIONS,
    TRIM,
    LEAVE,
    FOLLOW,
    BACKLOG,
    STRIKE,
    LIST_TOPIC,
    VISIBLE,
    EXTENT,
    ATTENDANCE,
    LAG,
    SEEK,
    DELETE_GROUP;

    /** Consumers must go on when memory is full, since only they can free it. */
    private static final String SHEBANG = "#!lua flags=allow-oom\n";

    @SuppressWarnings("ImmutableEnumChecker") // Nobody changes it.
    private final byte[] text = (SHEBANG + read(name().toLowerCase(Locale.ROOT).replace('_', '-'))).getBytes(UTF_8);

    CompletableFuture<Reply> run(Link link, List<String> keys, Object... arguments) {
        return link.call(CommandType.EVAL, text, keys.size(), keys, List.of(arguments));
    }

    /** A file, with each {@code --include name} replaced by that file, and without its comments and indentation. */
    private static String read(String name) {
        try (InputStream file = requireNonNull(Script.class.getResourceAsStream(name + ".lua"), name)) {
            return Pattern.compile("(?m)^--include (\\S+)")
                    .matcher(new String(file.readAllBytes(), UTF_8))
                    .replaceAll(include -> Matcher.quoteReplacement(read("lib/" + include.group(1))))
                    .replaceAll("(?m)^\\s+|--.*", "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
