package dev.waybill.redis;

import dev.waybill.testservers.RedisServer;
import dev.waybill.testservers.RedisServer.Shape;
import org.junit.jupiter.api.AutoClose;

class SentinelConformanceTest extends RedisConformance {
    @AutoClose
    private static final RedisServer REDIS = RedisServer.secured(Shape.SENTINEL, KIT_USER);

    @Override
    RedisServer redis() {
        return REDIS;
    }
}
