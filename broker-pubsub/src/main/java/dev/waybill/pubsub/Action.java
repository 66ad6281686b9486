package dev.waybill.pubsub;

import com.google.api.gax.rpc.ApiException;
import com.google.api.gax.rpc.StatusCode.Code;
import dev.waybill.spi.Causes;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.util.Objects;

/** What Waybill asks of Pub/Sub, and how each request's failure reads. */
enum Action {
    CONNECT("connect to", "valid credentials"),
    GET_TOPIC("look up", "pubsub.topics.get, or provision=false if it exists"),
    CREATE_TOPIC("create", "pubsub.topics.create"),
    DELETE_TOPIC("delete", "pubsub.topics.delete"),
    LIST_TOPICS("list the topics of", "pubsub.topics.list"),
    LIST_SUBSCRIPTIONS("list the subscriptions of", "pubsub.topics.get"),
    PUBLISH("publish to", "pubsub.topics.publish"),
    GET_SUBSCRIPTION("look up", "pubsub.subscriptions.get, or provision=false if it exists"),
    CREATE_SUBSCRIPTION("create", "pubsub.subscriptions.create, and pubsub.topics.attachSubscription on its topic"),
    DELETE_SUBSCRIPTION("delete", "pubsub.subscriptions.delete"),
    CONSUME("receive from", "pubsub.subscriptions.consume");

    private final String verb;
    private final String rights;

    Action(String verb, String rights) {
        this.verb = verb;
        this.rights = rights;
    }

    /** The status that a failure carries. */
    static Code code(Throwable failure) {
        return Causes.of(failure)
                .filter(ApiException.class::isInstance)
                .map(cause -> ((ApiException) cause).getStatusCode().getCode())
                .findFirst()
                .orElse(Code.UNKNOWN);
    }

    static Fault fault(Code code) {
        return switch (code) {
            case NOT_FOUND -> Fault.MISSING;
            case PERMISSION_DENIED, UNAUTHENTICATED -> Fault.DENIED;
            case INVALID_ARGUMENT, FAILED_PRECONDITION, OUT_OF_RANGE, ALREADY_EXISTS, UNIMPLEMENTED -> Fault.REFUSED;
            default -> Fault.UNAVAILABLE;
        };
    }

    /** Whether a call that failed so may have been carried out all the same. */
    static boolean leavesDoubt(Code code) {
        return fault(code) == Fault.UNAVAILABLE && code != Code.RESOURCE_EXHAUSTED;
    }

    /** @param doubt whether any attempt may have been carried out */
    TransportException failure(String resource, Throwable cause, boolean doubt) {
        Code code = code(cause);
        String advice = switch (code) {
            case PERMISSION_DENIED -> "That needs " + rights + ".";
            case UNAUTHENTICATED -> "The credentials were refused.";
            case NOT_FOUND -> "It, or what it belongs to, does not exist.";
            case RESOURCE_EXHAUSTED -> "A quota or limit is used up.";
            default -> fault(code) == Fault.REFUSED ? "It was refused." : "There was no good answer in time.";
        };
        String detail =
                Objects.toString(cause.getMessage(), code.name()).replace("io.grpc.StatusRuntimeException: ", "");
        return new TransportException(
                this == PUBLISH && doubt ? Fault.OUTCOME_UNKNOWN : fault(code),
                "Could not %s %s. %s (%s)".formatted(verb, resource, advice, Text.printable(Text.shorten(detail, 500))),
                cause);
    }
}
