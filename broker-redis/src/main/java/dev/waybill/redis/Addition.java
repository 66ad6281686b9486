package dev.waybill.redis;

import dev.waybill.Position;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Parcel;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandKeyword;
import io.lettuce.core.protocol.CommandType;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The command that sends one parcel to one partition. */
record Addition(int partition, CommandType type, CommandArgs<byte[], byte[]> arguments) {
    private static final Duration REQUEST_RETENTION = Duration.ofMinutes(10);
    private static final byte[] NEXT_ID = {'*'};

    /** Adds to a stream, but never creates one: that would be a stream without the groups that had been on it. */
    static Function<Parcel, Addition> toStreams(Destination.Kind kind, List<String> streams) {
        List<byte[]> keys = streams.stream()
                .map(key -> key.getBytes(StandardCharsets.UTF_8))
                .toList();
        return parcel -> {
            int partition = parcel.partition();
            CommandArgs<byte[], byte[]> arguments = new CommandArgs<>(ByteArrayCodec.INSTANCE)
                    .add(keys.get(partition))
                    .add(CommandKeyword.NOMKSTREAM);
            if (kind == Destination.Kind.REQUESTS) { // They must not pile up while nothing responds.
                arguments
                        .add(CommandKeyword.MINID)
                        .add("~")
                        .add(System.currentTimeMillis() - REQUEST_RETENTION.toMillis());
            }
            arguments.add(NEXT_ID);
            EntryFormat.toFields(parcel).forEach(arguments::add);
            return new Addition(partition, CommandType.XADD, arguments);
        };
    }

    static Function<Parcel, Addition> toChannel(String channel) {
        return parcel -> new Addition(
                0,
                CommandType.SPUBLISH,
                new CommandArgs<>(ByteArrayCodec.INSTANCE).add(channel).add(EntryFormat.toMessage(parcel)));
    }

    /** Where Redis says that it put the message. A channel keeps none. */
    @Nullable
    Position position(Reply reply) {
        return type == CommandType.XADD ? EntryIds.position(partition, reply.text()) : null;
    }
}
