package dev.waybill.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.DeduplicationStore.Granted;
import dev.waybill.DeduplicationStore.Refused;
import dev.waybill.testservers.RedisServer;
import dev.waybill.testservers.RedisServer.Shape;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ClusterConformanceTest extends RedisConformance {
    @AutoClose
    private static final RedisServer REDIS = RedisServer.secured(
            Shape.CLUSTER,
            KIT_USER,
            "user store on >secret ~waybill:dedup:* +eval +get +set +del +pexpire +ping +cluster|slots +cluster|nodes");

    @Override
    RedisServer redis() {
        return REDIS;
    }

    @Test
    void deduplicationStoreSpreadsOverTheNodes() throws Exception {
        try (RedisDeduplicationStore store =
                RedisDeduplicationStore.connect(REDIS.url("store", "secret"), Duration.ofMinutes(10))) {
            for (String key : List.of("a", "b", "c", "d")) {
                ((Granted) store.claim(key)).record();
                assertThat(store.claim(key)).isEqualTo(Refused.DONE);
            }
        }
    }
}
