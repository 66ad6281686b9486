package dev.waybill.testservers.servicebus;

import java.util.HashMap;
import java.util.Map;
import org.apache.qpid.proton.Proton;
import org.apache.qpid.proton.amqp.messaging.AmqpValue;
import org.apache.qpid.proton.amqp.messaging.ApplicationProperties;
import org.apache.qpid.proton.amqp.messaging.Properties;
import org.apache.qpid.proton.engine.Receiver;
import org.apache.qpid.proton.message.Message;

/** The link on which a client asks something of {@code $cbs}, which takes tokens, or of an entity's management node. */
final class RequestLink extends InboundLink {
    private static final String CBS = "$cbs";
    private static final String MANAGEMENT = "/$management";

    RequestLink(AmqpConnection connection, Receiver receiver) {
        super(connection, receiver);
    }

    static boolean isNode(String address) {
        return address.equals(CBS) || Names.before(MANAGEMENT, address) != null;
    }

    /** Refuses the management node of an entity that is missing, or over which the connection has no right. */
    static void checkNode(AmqpConnection connection, String address) {
        String entity = Names.before(MANAGEMENT, address);
        if (entity != null) {
            if (!connection.allows(Right.SEND, address)) {
                connection.require(Right.LISTEN, address);
            }
            connection.namespace.owner(entity);
        }
    }

    @Override
    void attach() {
        checkNode(connection, address);
        openWithCredit();
    }

    @Override
    void take(byte[] transfer, int format) {
        Message request = Proton.message();
        request.decode(transfer, 0, transfer.length);
        ReplyLink replies = connection
                .replyLink(String.valueOf(request.getReplyTo()))
                .orElseThrow(
                        () -> Refusal.Reason.NOT_ALLOWED.because("No link leads to the request's reply-to address."));
        Map<String, Object> headers = request.getApplicationProperties() == null
                ? Map.of()
                : request.getApplicationProperties().getValue();
        Object body = request.getBody() instanceof AmqpValue value ? value.getValue() : null;
        String entity = Names.before(MANAGEMENT, address);

        Map<String, Object> status = new HashMap<>();
        String code = entity == null ? "status-code" : "statusCode";
        Map<String, ?> answer = null;
        try {
            if (entity == null) {
                putToken(headers, String.valueOf(body));
                status.put(code, 202);
            } else {
                answer = new ManagementRequest(connection, entity, body instanceof Map<?, ?> map ? map : Map.of())
                        .answer(String.valueOf(headers.get("operation")));
                status.put(code, answer == null ? 204 : 200);
            }
        } catch (Refusal refusal) {
            status.put(code, refusal.status());
            status.put(entity == null ? "status-description" : "statusDescription", refusal.getMessage());
            status.put(
                    entity == null ? "error-condition" : "errorCondition",
                    refusal.error().getCondition());
        }
        Properties properties = new Properties();
        properties.setCorrelationId(request.getMessageId());
        replies.send(Codec.write(properties, new ApplicationProperties(status), new AmqpValue(answer)));
    }

    private void putToken(Map<String, Object> headers, String token) {
        if (!"put-token".equals(headers.get("operation")) || !(headers.get("name") instanceof String audience)) {
            throw Refusal.Reason.BAD_ARGUMENT.because("$cbs takes only put-token, with the name of an audience.");
        }
        connection.grant(namespace.keys.verify(token, Names.pathOf(audience)));
    }
}
