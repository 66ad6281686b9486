package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.testservers.Ports;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.NestedMultiOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.protocol.ProtocolVersion;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Lettuce on one node, knowing nothing of Waybill. */
final class Plain implements AutoCloseable {
    final RedisCommands<String, String> redis;
    private final RedisClient client;

    Plain(int port) {
        client = RedisClient.create(RedisURI.create(Ports.HOST, port));
        client.setOptions(
                ClientOptions.builder().protocolVersion(ProtocolVersion.RESP2).build());
        redis = client.connect().sync();
    }

    /** Runs any command. An argument is bytes or text. */
    List<Object> run(CommandType type, Object... arguments) {
        CommandArgs<String, String> encoded = new CommandArgs<>(StringCodec.UTF8);
        for (Object argument : arguments) {
            encoded.add(
                    argument instanceof byte[] bytes
                            ? bytes
                            : argument.toString().getBytes(UTF_8));
        }
        return redis.dispatch(type, new NestedMultiOutput<>(StringCodec.UTF8), encoded);
    }

    List<String> consumers(String stream, String group) {
        return redis.xinfoConsumers(stream, group).stream()
                .map(consumer -> (String) fields((List<?>) consumer).get("name"))
                .toList();
    }

    static Map<Object, Object> fields(List<?> namesAndValues) {
        Map<Object, Object> fields = new HashMap<>();
        for (int i = 0; i < namesAndValues.size(); i += 2) {
            fields.put(namesAndValues.get(i), namesAndValues.get(i + 1));
        }
        return fields;
    }

    /** The lines of CLIENT LIST for one instance. */
    List<String> connectionsOf(String name) {
        return redis.clientList()
                .lines()
                .filter(line -> line.contains(" name=" + name + " "))
                .toList();
    }

    @Override
    public void close() {
        client.shutdown();
    }
}
