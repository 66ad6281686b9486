package dev.waybill.redis;

import dev.waybill.testservers.RedisServer;
import dev.waybill.testservers.RedisServer.Shape;
import org.junit.jupiter.api.AutoClose;

class RedisConformanceTest extends RedisConformance {
    @AutoClose
    private static final RedisServer REDIS = RedisServer.start(Shape.STANDALONE);

    @Override
    RedisServer redis() {
        return REDIS;
    }
}
