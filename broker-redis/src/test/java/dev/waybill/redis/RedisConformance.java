package dev.waybill.redis;

import dev.waybill.conformance.BrokerConformance;
import dev.waybill.conformance.Server;
import dev.waybill.testservers.RedisServer;
import java.util.Optional;

/** The kit on one arrangement of Redis. On a secured one it runs with no more rights than the manual lists. */
abstract class RedisConformance extends BrokerConformance {
    static final String KIT_USER = Rights.user("kit", "kit*");

    abstract RedisServer redis();

    @Override
    protected String url() {
        return redis().url("kit", Rights.PASSWORD);
    }

    @Override
    protected Optional<Server> server() {
        return Optional.of(new Server() {
            @Override
            public void kill() {
                redis().kill();
            }

            @Override
            public void restart() {
                redis().restart();
            }
        });
    }
}
