package dev.waybill.rabbitmq;

import dev.waybill.conformance.BrokerConformance;
import dev.waybill.conformance.Server;
import dev.waybill.testservers.RabbitServer;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

class RabbitConformanceTest extends BrokerConformance {
    private static RabbitServer rabbit;

    @BeforeAll
    static void start() {
        rabbit = RabbitServer.start();
    }

    @AfterAll
    static void stop() {
        rabbit.close();
    }

    @Override
    protected String url() {
        return rabbit.url();
    }

    @Override
    protected Optional<Server> server() {
        return Optional.of(new Server() {
            @Override
            public void kill() {
                rabbit.kill();
            }

            @Override
            public void restart() {
                rabbit.restart();
            }
        });
    }
}
