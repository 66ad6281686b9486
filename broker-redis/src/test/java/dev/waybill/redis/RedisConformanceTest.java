package dev.waybill.redis;

import dev.waybill.conformance.BrokerConformance;
import dev.waybill.conformance.Server;
import dev.waybill.testservers.RedisServer;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

class RedisConformanceTest extends BrokerConformance {
    private static RedisServer redis;

    @BeforeAll
    static void start() {
        redis = RedisServer.start(RedisServer.Shape.STANDALONE);
    }

    @AfterAll
    static void stop() {
        redis.close();
    }

    @Override
    protected String url() {
        return redis.url();
    }

    @Override
    protected Optional<Server> server() {
        return Optional.of(new Server() {
            @Override
            public void kill() {
                redis.kill();
            }

            @Override
            public void restart() {
                redis.restart();
            }
        });
    }
}
