package dev.waybill.servicebus;

import dev.waybill.BrokerBuilder;
import dev.waybill.conformance.BrokerConformance;
import dev.waybill.conformance.Server;
import dev.waybill.testservers.servicebus.ServiceBusServer;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** Runs against the stand-in, or against the namespace that WAYBILL_SERVICEBUS_TEST_URL names. */
class ServiceBusConformanceTest extends BrokerConformance {
    private static final String REAL = System.getenv("WAYBILL_SERVICEBUS_TEST_URL");
    private static ServiceBusServer standIn;

    @BeforeAll
    static void start() {
        standIn = REAL == null ? ServiceBusServer.start() : null;
    }

    @AfterAll
    static void stop() {
        if (standIn != null) {
            standIn.close();
        }
    }

    @Override
    protected String url() {
        return standIn == null ? REAL : standIn.url();
    }

    @Override
    protected BrokerBuilder builder() {
        return super.builder().option("lockDuration", "6s");
    }

    @Override
    protected Optional<Server> server() {
        return Optional.ofNullable(standIn).map(server -> new Server() {
            @Override
            public void kill() {
                server.kill();
            }

            @Override
            public void restart() {
                server.restart();
            }
        });
    }
}
