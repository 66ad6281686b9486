package dev.waybill.redis;

import dev.waybill.spi.Strikes;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.List;

/** Keeps each counter in a key that expires. */
final class RedisStrikes implements Strikes {
    private static final String ACTION = "keep count of crashes";
    private static final Duration KEPT = Duration.ofDays(1);

    private final Nodes nodes;

    RedisStrikes(Nodes nodes) {
        this.nodes = nodes;
    }

    @Override
    public int strikes(String name) {
        String key = Keys.strike(name);
        Reply count = nodes.call(ACTION, key, link -> link.call(CommandType.GET, key));
        return count.isNull() ? 0 : (int) count.number();
    }

    /** It is tried once, since a repeat could count twice. */
    @Override
    public void addStrike(String name) {
        String key = Keys.strike(name);
        nodes.await(
                ACTION, nodes.link(key).thenCompose(link -> Script.STRIKE.run(link, List.of(key), KEPT.toSeconds())));
    }

    @Override
    public void clearStrikes(String name) {
        String key = Keys.strike(name);
        nodes.call(ACTION, key, link -> link.call(CommandType.DEL, key));
    }
}
