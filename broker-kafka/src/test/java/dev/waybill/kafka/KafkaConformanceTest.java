package dev.waybill.kafka;

import dev.waybill.conformance.BrokerConformance;
import dev.waybill.conformance.Server;
import dev.waybill.testservers.KafkaServer;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

class KafkaConformanceTest extends BrokerConformance {
    private static KafkaServer kafka;

    @BeforeAll
    static void start() {
        kafka = KafkaServer.start();
    }

    @AfterAll
    static void stop() {
        kafka.close();
    }

    @Override
    protected String url() {
        return kafka.url();
    }

    @Override
    protected Optional<Server> server() {
        return Optional.of(new Server() {
            @Override
            public void kill() {
                kafka.kill();
            }

            @Override
            public void restart() {
                kafka.restart();
            }
        });
    }
}
