package dev.waybill.nats;

import dev.waybill.conformance.BrokerConformance;
import dev.waybill.conformance.Server;
import dev.waybill.testservers.NatsServer;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

class NatsConformanceTest extends BrokerConformance {
    private static NatsServer nats;

    @BeforeAll
    static void start() {
        nats = NatsServer.start();
    }

    @AfterAll
    static void stop() {
        nats.close();
    }

    @Override
    protected String url() {
        return nats.url() + "?ackWait=4s";
    }

    @Override
    protected Optional<Server> server() {
        return Optional.of(new Server() {
            @Override
            public void kill() {
                nats.kill();
            }

            @Override
            public void restart() {
                nats.restart();
            }
        });
    }
}
