package dev.waybill.pubsub;

import dev.waybill.conformance.BrokerConformance;
import dev.waybill.conformance.Server;
import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The kit on the emulator, or on the project that WAYBILL_PUBSUB_TEST_URL names. */
class PubSubConformanceTest extends BrokerConformance {
    private static final String REAL =
            System.getenv().getOrDefault("WAYBILL_PUBSUB_TEST_URL", "").strip();

    @RegisterExtension
    static final ExecutionCondition BROKER =
            REAL.isEmpty() ? new Emulator() : context -> ConditionEvaluationResult.enabled("A project is named.");

    private static Relay relay;

    private static synchronized Relay relay() {
        if (relay == null) {
            relay = new Relay();
        }
        return relay;
    }

    @AfterAll
    static synchronized void stop() throws IOException {
        if (relay != null) {
            relay.close();
        }
    }

    @Override
    protected String url() {
        return REAL.isEmpty() ? relay().url() : REAL;
    }

    @Override
    protected Optional<Server> server() {
        return REAL.isEmpty() ? Optional.of(relay()) : Optional.empty();
    }
}
