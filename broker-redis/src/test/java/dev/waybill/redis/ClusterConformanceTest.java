package dev.waybill.redis;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import dev.waybill.DeduplicationStore.Granted;
import dev.waybill.DeduplicationStore.Refused;
import static org.assertj.core.api.Assertions.assertThat;
import dev.waybill.testservers.RedisServer;
import dev.waybill.testservers.RedisServer.Shape;
import org.junit.jupiter.api.AutoClose;

class ClusterConformanceTest extends RedisConformance {
    @AutoClose
    private static final RedisServer REDIS = RedisServer.secured(Shape.CLUSTER, KIT_USER);

    @Override
    RedisServer redis() {
        return REDIS; }

@Test
void deduplicationStoreSpreadsOverTheNodes() throws Exception {
try (RedisDeduplicationStore store = RedisDeduplicationStore.connect(url(), Duration.ofMinutes(10))) {
for (String key : List.of("a", "b", "c", "d")) {
((Granted) store.claim(key)).record();
assertThat(store.claim(key)).isEqualTo(Refused.DONE);
}}}
}
