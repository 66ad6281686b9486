package dev.waybill.testservers.servicebus;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.qpid.proton.amqp.messaging.Properties;
import org.jspecify.annotations.Nullable;

/**
 * A subscription's rule.
 *
 * @param type the filter's type as Azure names it
 * @param fields the filter's elements: a {@code SqlExpression}, or the system properties to correlate by
 * @param userProperties the user properties to correlate by
 */
record Rule(String name, String type, Map<String, String> fields, Map<String, String> userProperties) {
    static final String CORRELATION = "CorrelationFilter";
    static final String EXPRESSION = "SqlExpression";
    static final Rule DEFAULT = new Rule("$Default", "TrueFilter", Map.of(EXPRESSION, "1=1"), Map.of());

    private static final Map<String, Function<Properties, @Nullable Object>> SYSTEM_PROPERTIES = Map.of(
            "CorrelationId", Properties::getCorrelationId,
            "MessageId", Properties::getMessageId,
            "To", Properties::getTo,
            "ReplyTo", Properties::getReplyTo,
            "Label", Properties::getSubject,
            "SessionId", Properties::getGroupId,
            "ReplyToSessionId", Properties::getReplyToGroupId,
            "ContentType", Properties::getContentType);

    /** A checked rule, from all the elements of a filter. */
    static Rule of(String name, String type, Map<String, String> elements, Map<String, String> userProperties) {
        if (!name.equalsIgnoreCase(DEFAULT.name)) {
            Names.checkName(name);
        }
        if (!type.equals(CORRELATION)) {
            String expression = elements.getOrDefault(EXPRESSION, "").replace(" ", "");
            if (!expression.equals("1=1") && !expression.equals("1=0")) {
                throw Refusal.notModelled("SQL filters");
            }
            return new Rule(name, type, Map.of(EXPRESSION, expression), Map.of());
        }
        Map<String, String> fields = new HashMap<>(elements);
        fields.keySet().retainAll(SYSTEM_PROPERTIES.keySet());
        if (fields.isEmpty() && userProperties.isEmpty()) {
            throw Refusal.Reason.BAD_ARGUMENT.because("A correlation filter needs at least one property.");
        }
        return new Rule(name, type, fields, userProperties);
    }

    boolean matches(Content message) {
        if (!type.equals(CORRELATION)) {
            return "1=1".equals(fields.get(EXPRESSION));
        }
        for (Map.Entry<String, String> field : fields.entrySet()) {
            Object value = requireNonNull(SYSTEM_PROPERTIES.get(field.getKey())).apply(message.properties);
            if (value == null || !value.toString().equals(field.getValue())) {
                return false;
            }
        }
        return userProperties.isEmpty() || hasUserProperties(message.userProperties());
    }

    /** Names are compared without regard to letter case, and values with it. */
    private boolean hasUserProperties(Map<String, Object> actual) {
        return userProperties.entrySet().stream()
                .allMatch(wanted -> actual.entrySet().stream()
                        .anyMatch(found -> found.getKey().equalsIgnoreCase(wanted.getKey())
                                && wanted.getValue().equals(found.getValue())));
    }
}
