package dev.waybill.testservers.servicebus;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import javax.xml.XMLConstants;
import org.jspecify.annotations.Nullable;

/** The XML of the management API's answers. */
final class AtomWriter {
    private static final String ATOM = " xmlns=\"http://www.w3.org/2005/Atom\"";
    private static final String CONNECT =
            " xmlns=\"http://schemas.microsoft.com/netservices/2010/10/servicebus/connect\" xmlns:i=\""
                    + XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI + "\"";
    private static final String COUNTS = " xmlns:c=\"http://schemas.microsoft.com/netservices/2011/06/servicebus\"";
    private static final String STRING = " i:type=\"s:string\" xmlns:s=\"" + XMLConstants.W3C_XML_SCHEMA_NS_URI + "\"";

    private AtomWriter() {}

    static String entry(Entity entity) {
        EntityView view = entity.view();
        Description.Kind kind = entity.description.kind;
        Map<String, Object> fields = new LinkedHashMap<>(view.description());
        if (entity instanceof Topic topic) {
            fields.put("SubscriptionCount", topic.subscriptions.size());
        } else {
            fields.put("MessageCount", view.active() + view.scheduled() + view.deadLettered());
        }
        if (kind != Description.Kind.SUBSCRIPTION) {
            fields.put("SizeInBytes", entity.intake.bytes());
        }
        fields.put("CreatedAt", entity.created);
        fields.put("UpdatedAt", entity.updated);
        fields.put("AccessedAt", Instant.now().minusMillis(entity.idleFor()));
        fields.put("EntityAvailabilityStatus", "Available");
        String counts = text("c:ActiveMessageCount", view.active())
                + text("c:DeadLetterMessageCount", view.deadLettered())
                + text("c:ScheduledMessageCount", view.scheduled())
                + text("c:TransferMessageCount", 0)
                + text("c:TransferDeadLetterMessageCount", 0);
        // Azure keeps the letter case of a subscription's name only.
        String title = kind == Description.Kind.SUBSCRIPTION
                ? entity.path.substring(entity.path.lastIndexOf('/') + 1)
                : Names.fold(entity.path);
        return entry(title, kind.element, texts(fields) + element("CountDetails", COUNTS, counts));
    }

    static String entry(Rule rule) {
        String properties = rule.userProperties().entrySet().stream()
                .map(pair -> element(
                        "KeyValueOfstringanyType",
                        "",
                        text("Key", pair.getKey()) + element("Value", STRING, escape(pair.getValue()))))
                .collect(Collectors.joining());
        String filter = texts(rule.fields()) + (properties.isEmpty() ? "" : element("Properties", "", properties));
        return entry(
                rule.name(),
                "RuleDescription",
                element("Filter", " i:type=\"" + escape(rule.type()) + "\"", filter)
                        + element("Action", " i:type=\"EmptyRuleAction\"", "")
                        + text("Name", rule.name()));
    }

    static String namespaceInfo() {
        return entry(
                "stand-in",
                "NamespaceInfo",
                text("MessagingSKU", "Standard") + text("Name", "stand-in") + text("NamespaceType", "Messaging"));
    }

    static String feed(List<String> entries, @Nullable String next) {
        String link = next == null ? "" : element("link", " rel=\"next\" href=\"" + escape(next) + "\"", "");
        return element("feed", ATOM, title("Entities") + link + String.join("", entries));
    }

    static String error(int status, String detail) {
        return element("Error", "", text("Code", status) + text("Detail", detail));
    }

    private static String entry(String title, String kind, String fields) {
        return element(
                "entry",
                ATOM,
                title(title) + element("content", " type=\"application/xml\"", element(kind, CONNECT, fields)));
    }

    private static String title(String title) {
        return element("title", " type=\"text\"", escape(title));
    }

    private static String texts(Map<String, ?> fields) {
        return fields.entrySet().stream()
                .map(field -> text(field.getKey(), field.getValue()))
                .collect(Collectors.joining());
    }

    private static String text(String name, Object value) {
        return element(name, "", escape(value.toString()));
    }

    private static String element(String name, String attributes, String xml) {
        return "<" + name + attributes + ">" + xml + "</" + name + ">";
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;");
    }
}
