package dev.waybill.testservers.servicebus;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.qpid.proton.amqp.Binary;
import org.jspecify.annotations.Nullable;

/** One request to an entity's {@code $management} node. */
final class ManagementRequest {
    private static final int MAX_PEEKED = 250;

    private final AmqpConnection connection;
    private final Namespace namespace;
    private final String address;
    private final Map<?, ?> arguments;

    ManagementRequest(AmqpConnection connection, String address, Map<?, ?> arguments) {
        this.connection = connection;
        this.namespace = connection.namespace;
        this.address = address;
        this.arguments = arguments;
    }

    /** The body of the reply, or null for "no content". */
    @Nullable
    Map<String, ?> answer(String operation) {
        return switch (operation) {
            case "com.microsoft:peek-message" -> peek();
            case "com.microsoft:renew-lock" -> renewLocks();
            case "com.microsoft:update-disposition" -> settle();
            case "com.microsoft:schedule-message" -> schedule();
            case "com.microsoft:cancel-scheduled-message" -> cancel();
            case "com.microsoft:renew-session-lock" -> {
                namespace.faults.admit(Operation.RENEW);
                yield Map.of("expiration", Date.from(sessions().renew(sessionId(), connection)));
            }
            case "com.microsoft:get-session-state" ->
                Collections.singletonMap("session-state", sessions().state(sessionId(), connection));
            case "com.microsoft:set-session-state" -> setSessionState();
            default -> throw Refusal.notModelled("the operation " + operation);
        };
    }

    private @Nullable Map<String, ?> peek() {
        namespace.faults.admit(Operation.PEEK);
        Store store = store();
        store.mailbox.touch();
        Object sessionId = arguments.get("session-id");
        int wanted =
                Math.min(MAX_PEEKED, argument("message-count", Number.class).intValue());
        List<Map<String, Binary>> page = new ArrayList<>();
        int bytes = 0;
        for (Stored message :
                store.from(argument("from-sequence-number", Number.class).longValue())) {
            if (sessionId == null || sessionId.equals(message.content.sessionId())) {
                bytes += message.content.size();
                // A page may be short although more messages follow.
                if (page.size() >= wanted || (bytes > Content.MAX_BYTES && !page.isEmpty())) {
                    break;
                }
                page.add(Map.of("message", new Binary(message.encode(null))));
            }
        }
        return page.isEmpty() ? null : Map.of("messages", page);
    }

    private Map<String, ?> renewLocks() {
        namespace.faults.admit(Operation.RENEW);
        if (!(store() instanceof PlainStore store)) {
            throw Refusal.Reason.NOT_ALLOWED.because(
                    "A session's messages have no locks of their own. Renew the session's.");
        }
        return Map.of(
                "expirations",
                Arrays.stream(argument("lock-tokens", UUID[].class))
                        .map(store::renew)
                        .map(Date::from)
                        .toArray(Date[]::new));
    }

    private Map<String, ?> settle() {
        namespace.faults.admit(Operation.SETTLE);
        Store store = store();
        String status = argument("disposition-status", String.class);
        Settlement.Kind kind = switch (status) {
            case "completed" -> Settlement.Kind.COMPLETE;
            case "abandoned" -> Settlement.Kind.ABANDON;
            case "suspended" -> Settlement.Kind.DEAD_LETTER;
            default -> throw Refusal.notModelled("the disposition '" + status + "'");
        };
        Map<Object, Object> changes = new HashMap<>();
        if (arguments.get("properties-to-modify") instanceof Map<?, ?> properties) {
            changes.putAll(properties);
        }
        changes.compute(Settlement.REASON, (name, old) -> arguments.get("deadletter-reason"));
        changes.compute(Settlement.DESCRIPTION, (name, old) -> arguments.get("deadletter-description"));
        for (UUID token : argument("lock-tokens", UUID[].class)) {
            store.settle(token, new Settlement(kind, changes));
        }
        return Map.of();
    }

    private Map<String, ?> schedule() {
        namespace.faults.admit(Operation.SEND);
        Intake intake = intake();
        List<Content> messages = new ArrayList<>();
        for (Object entry : argument("messages", List.class)) {
            if (!(entry instanceof Map<?, ?> fields && fields.get("message") instanceof Binary message)) {
                throw missing("message");
            }
            messages.add(Content.of(message));
        }
        return Map.of("sequence-numbers", intake.accept(messages).toArray(Long[]::new));
    }

    private Map<String, ?> cancel() {
        Arrays.stream(argument("sequence-numbers", long[].class)).forEach(intake()::cancel);
        return Map.of();
    }

    private Map<String, ?> setSessionState() {
        Binary state = arguments.get("session-state") instanceof Binary bytes ? bytes : null;
        if (state != null && state.getLength() > Content.MAX_BYTES) {
            throw Refusal.Reason.TOO_LARGE.because("A session's state can be no larger than a message.");
        }
        sessions().setState(sessionId(), connection, state);
        return Map.of();
    }

    private Intake intake() {
        connection.require(Right.SEND, address);
        return namespace.destination(address).intake;
    }

    private Store store() {
        connection.require(Right.LISTEN, address);
        return namespace.source(address);
    }

    private SessionStore sessions() {
        if (store() instanceof SessionStore sessions) {
            return sessions;
        }
        throw Refusal.Reason.NOT_ALLOWED.because("'" + address + "' has no sessions.");
    }

    private String sessionId() {
        return argument("session-id", String.class);
    }

    private <T> T argument(String name, Class<T> type) {
        Object value = arguments.get(name);
        if (value == null || !type.isInstance(value)) {
            throw missing(name);
        }
        return type.cast(value);
    }

    private static Refusal missing(String name) {
        return Refusal.Reason.BAD_ARGUMENT.because("The request's '" + name + "' is missing or of the wrong type.");
    }
}
