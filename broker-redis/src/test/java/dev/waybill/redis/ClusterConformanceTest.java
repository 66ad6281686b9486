package dev.waybill.redis;

import dev.waybill.testservers.RedisServer;
import dev.waybill.testservers.RedisServer.Shape;
import org.junit.jupiter.api.AutoClose;

class ClusterConformanceTest extends RedisConformance {
    @AutoClose
    private static final RedisServer REDIS = RedisServer.secured(Shape.CLUSTER, KIT_USER);

    @Override
    RedisServer redis() {
        return REDIS;
    }
}
