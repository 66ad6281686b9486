package dev.waybill.pubsub;

import dev.waybill.spi.Destination;
import dev.waybill.spi.NativeNames;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Maps topics and groups to Pub/Sub's resource names, one to one: none of the engine's names has a tilde. This is part
 * of the stored format.
 */
final class Names {
    static final int LONGEST = 255;

    /** Too short to be a topic's own name. */
    private static final String ESCAPE = "wb~";

    private static final String PRIVATE = "private~~";
    private static final Pattern LEGAL_START = Pattern.compile("(?i)(?!goog)[a-z]...*");
    private static final Pattern HASHED = Pattern.compile(".*-[0-9a-f]{16}");
    private static final Pattern ILLEGAL = Pattern.compile("[^A-Za-z0-9._~-]");

    private final String project;
    private final Predicate<String> bound;

    Names(String project, Predicate<String> bound) {
        this.project = project;
        this.bound = bound;
    }

    String topic(Destination topic) {
        return bound.test(topic.name()) ? given("topics", topic.name()) : made("topics", id(topic));
    }

    /** A binding names the subscription on the application's topic, and not that on the group's redeliveries. */
    String subscription(Destination topic, String group) {
        if (topic.kind() == Destination.Kind.TOPIC && bound.test(group)) {
            return given("subscriptions", group);
        }
        return made("subscriptions", group.equals(topic.name()) ? id(topic) : id(topic) + "~" + group);
    }

    /** The full name of the project. */
    String project() {
        return "projects/" + project;
    }

    /** The name that maps to this topic of the project, if any does. */
    Optional<String> topicOf(String resource) {
        String id = id(resource);
        return Stream.of(resource, id, id.replaceFirst("^" + ESCAPE, ""))
                .filter(name -> topic(new Destination(name, Destination.Kind.TOPIC, false, 1))
                        .equals(resource))
                .filter(name -> bound.test(name) || !name.contains("~"))
                .findFirst();
    }

    /** A group that maps to this subscription, if its name shows one. Of a hashed name it may show the wrong one. */
    Optional<String> groupOf(Destination topic, String subscription) {
        String id = id(subscription);
        return Stream.of(subscription, id, id.substring(id.lastIndexOf('~') + 1), topic.name())
                .filter(group -> subscription(topic, group).equals(subscription))
                .findFirst();
    }

    /** A fresh name for one receiver's own subscription. */
    String privateSubscription(Destination topic) {
        return made("subscriptions", PRIVATE + topic.name() + "~" + UUID.randomUUID());
    }

    static boolean isPrivate(String subscription) {
        return subscription.contains("/subscriptions/" + PRIVATE);
    }

    static boolean isHashed(String resource) {
        return HASHED.matcher(resource).matches();
    }

    /** The last part of a resource's name. */
    static String id(String resource) {
        return resource.substring(resource.lastIndexOf('/') + 1);
    }

    private static String id(Destination topic) {
        return LEGAL_START.matcher(topic.name()).matches() ? topic.name() : ESCAPE + topic.name();
    }

    private String given(String collection, String name) {
        return name.startsWith("projects/") ? name : project() + "/" + collection + "/" + name;
    }

    private String made(String collection, String id) {
        String legal = ILLEGAL.matcher(id).replaceAll("-");
        return given(
                collection,
                legal.equals(id) ? NativeNames.fitted(id, LONGEST) : NativeNames.hashed(legal, id, LONGEST));
    }
}
