package dev.waybill.redis;

import dev.waybill.MessageBroker;
import dev.waybill.testservers.RedisServer;
import io.lettuce.core.api.sync.RedisCommands;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** For tests that share a standalone server, and leave its settings alone. */
abstract class OneServer extends Scene {
    static RedisServer server;
    static Plain plain;
    static RedisCommands<String, String> redis;

    @BeforeAll
    static void start() {
        server = RedisServer.start(RedisServer.Shape.STANDALONE);
        plain = new Plain(server.plainPorts().get(0));
        redis = plain.redis;
    }

    @AfterAll
    static void stop() {
        plain.close();
        server.close();
    }

    MessageBroker connect() {
        return connect(server.url());
    }

    /** One of the keys that belong to this test's topic. */
    String key(String suffix) {
        return "waybill:{" + name + "}:" + suffix;
    }

    /** Adds entries whose bodies are the numbers in a range, the last included. */
    static void add(String stream, int first, int last) {
        for (int number = first; number <= last; number++) {
            redis.xadd(stream, "body", String.valueOf(number));
        }
    }
}
