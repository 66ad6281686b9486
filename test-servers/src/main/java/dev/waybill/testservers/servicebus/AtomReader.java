package dev.waybill.testservers.servicebus;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** The Atom entry in the body of a request. */
final class AtomReader {
    private final Element content;

    AtomReader(String xml) {
        try {
            DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultNSInstance();
            factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
            DocumentBuilder parser = factory.newDocumentBuilder();
            parser.setErrorHandler(new DefaultHandler());
            Element entry =
                    parser.parse(new ByteArrayInputStream(xml.getBytes(UTF_8))).getDocumentElement();
            content = child(entry, "content")
                    .flatMap(wrapper -> children(wrapper).findFirst())
                    .orElseThrow(() -> invalid("it has no content"));
        } catch (SAXException | IOException | ParserConfigurationException e) {
            throw invalid(e.toString());
        }
    }

    Description description() {
        for (Description.Kind kind : Description.Kind.values()) {
            if (kind.element.equals(content.getLocalName())) {
                return new Description(kind, texts(content));
            }
        }
        throw invalid("it describes no queue, topic or subscription");
    }

    /** The rule that a new subscription starts with. */
    Rule defaultRule() {
        return child(content, "DefaultRuleDescription")
                .map(rule -> rule(rule, texts(rule).getOrDefault("Name", Rule.DEFAULT.name())))
                .orElse(Rule.DEFAULT);
    }

    Rule rule(String name) {
        return rule(content, name);
    }

    private static Rule rule(Element rule, String name) {
        if (child(rule, "Action")
                .filter(action -> !typeOf(action).equals("EmptyRuleAction"))
                .isPresent()) {
            throw Refusal.notModelled("rule actions");
        }
        Element filter = child(rule, "Filter").orElseThrow(() -> invalid("its rule has no filter"));
        Map<String, String> properties = new LinkedHashMap<>();
        child(filter, "Properties").stream()
                .flatMap(AtomReader::children)
                .map(AtomReader::texts)
                .forEach(pair -> properties.put(pair.getOrDefault("Key", ""), pair.getOrDefault("Value", "")));
        return Rule.of(name, typeOf(filter), texts(filter), properties);
    }

    private static String typeOf(Element element) {
        return element.getAttributeNS(XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI, "type");
    }

    private static Map<String, String> texts(Element parent) {
        return children(parent)
                .collect(Collectors.toMap(Element::getLocalName, Element::getTextContent, (first, second) -> second));
    }

    private static Optional<Element> child(Element parent, String name) {
        return children(parent)
                .filter(child -> name.equals(child.getLocalName()))
                .findFirst();
    }

    private static Stream<Element> children(Element parent) {
        return Stream.iterate(parent.getFirstChild(), Objects::nonNull, Node::getNextSibling)
                .filter(Element.class::isInstance)
                .map(Element.class::cast);
    }

    private static Refusal invalid(String why) {
        return Refusal.Reason.BAD_ARGUMENT.because("The body is not a valid Atom entry: " + why);
    }
}
