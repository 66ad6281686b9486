package dev.waybill.testservers.servicebus;

import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.transport.ErrorCondition;

/** The answer "no" to a request on either protocol. */
final class Refusal extends RuntimeException {
    /** Each AMQP error condition, with the status that stands for it in a management reply. */
    enum Reason {
        BAD_ARGUMENT("com.microsoft:argument-error", 400),
        OUT_OF_RANGE("com.microsoft:argument-out-of-range", 400),
        NOT_ALLOWED("amqp:not-allowed", 400),
        NOT_MODELLED("amqp:not-implemented", 400),
        UNAUTHORIZED("amqp:unauthorized-access", 401),
        QUOTA_EXCEEDED("amqp:resource-limit-exceeded", 403),
        TOO_LARGE("amqp:link:message-size-exceeded", 403),
        DISABLED("com.microsoft:entity-disabled", 403),
        NOT_FOUND("amqp:not-found", 404),
        MESSAGE_NOT_FOUND("com.microsoft:message-not-found", 404),
        TIMEOUT("com.microsoft:timeout", 408),
        EXISTS("com.microsoft:entity-already-exists", 409),
        MESSAGE_LOCK_LOST("com.microsoft:message-lock-lost", 410),
        SESSION_LOCK_LOST("com.microsoft:session-lock-lost", 410),
        SESSION_HELD("com.microsoft:session-cannot-be-locked", 410),
        INTERNAL_ERROR("amqp:internal-error", 500),
        DETACHED("amqp:link:detach-forced", 500),
        SERVER_BUSY("com.microsoft:server-busy", 503);

        private final String condition;
        private final int status;

        Reason(String condition, int status) {
            this.condition = condition;
            this.status = status;
        }

        Refusal because(String description) {
            return new Refusal(this, description);
        }
    }

    private final Reason reason;

    private Refusal(Reason reason, String description) {
        super(description, null, false, false);
        this.reason = reason;
    }

    static Refusal notFound(String path) {
        // The SDK takes any other wording for a passing fault.
        return Reason.NOT_FOUND.because("The messaging entity '" + path + "' could not be found.");
    }

    static Refusal notModelled(String feature) {
        return Reason.NOT_MODELLED.because("The Service Bus stand-in does not model " + feature + ".");
    }

    Reason reason() {
        return reason;
    }

    int status() {
        return reason.status;
    }

    ErrorCondition error() {
        return new ErrorCondition(Symbol.valueOf(reason.condition), getMessage());
    }
}
