package dev.waybill.pubsub;

import dev.waybill.testservers.PubSubServer;
import dev.waybill.testservers.TestServer.Tuning;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One emulator for the whole run. Where it is not installed, the cases are skipped, unless this is CI. */
class Emulator implements ExecutionCondition {
    private static PubSubServer server;

    /** It ends with this JVM. */
    static synchronized PubSubServer server() {
        if (server == null) {
            server = PubSubServer.start(Tuning.QUICK_START);
        }
        return server;
    }

    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        boolean runs = context.getTestMethod().isEmpty()
                || "true".equalsIgnoreCase(System.getenv("CI"))
                || PubSubServer.isInstalled();
        return runs
                ? ConditionEvaluationResult.enabled("The emulator is there, or must be.")
                : ConditionEvaluationResult.disabled(PubSubServer.HOW_TO_INSTALL);
    }
}
