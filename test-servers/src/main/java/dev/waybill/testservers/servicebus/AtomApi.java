package dev.waybill.testservers.servicebus;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The management API: which HTTP request does what to the namespace. */
final class AtomApi implements Function<HttpConnection.Request, HttpConnection.Response> {
    private static final int MAX_PAGE = 100;
    private static final Pattern RULES = Pattern.compile("(?i)(.+/subscriptions/[^/]+)/rules(?:/(.+))?");
    private static final Pattern SUBSCRIPTIONS = Pattern.compile("(?i)(.+?)/subscriptions(?:/(.+))?");

    private final Namespace namespace;

    AtomApi(Namespace namespace) {
        this.namespace = namespace;
    }

    @Override
    public HttpConnection.Response apply(HttpConnection.Request request) {
        try {
            namespace.faults.admit(Operation.MANAGE);
            String path = Names.pathOf(Objects.requireNonNullElse(request.uri().getPath(), ""));
            if (!namespace
                    .keys
                    .verify(request.headers().getOrDefault("Authorization", ""), path)
                    .allows(Right.MANAGE, path)) {
                throw Keys.lacking(Right.MANAGE, path);
            }
            String xml = route(request, path);
            return new HttpConnection.Response(request.method().equals("PUT") && !isUpdate(request) ? 201 : 200, xml);
        } catch (Refusal refusal) {
            int status = refusal.reason() == Refusal.Reason.SERVER_BUSY ? 429 : refusal.status();
            return new HttpConnection.Response(status, AtomWriter.error(status, String.valueOf(refusal.getMessage())));
        }
    }

    private String route(HttpConnection.Request request, String path) {
        Matcher rules = RULES.matcher(path);
        if (rules.matches()) {
            Mailbox subscription = (Mailbox) namespace.get(rules.group(1));
            return rules.group(2) == null
                    ? page(request, subscription.rules.all().stream(), AtomWriter::entry)
                    : rule(request, subscription, rules.group(2));
        }
        Matcher subscriptions = SUBSCRIPTIONS.matcher(path);
        if (subscriptions.matches()) {
            Topic topic = namespace.topic(subscriptions.group(1));
            return subscriptions.group(2) == null
                    ? page(request, topic.subscriptions.values().stream(), AtomWriter::entry)
                    : entity(request, path, body -> subscribe(topic, subscriptions.group(2), body));
        }
        return switch (Names.fold(path)) {
            case "$namespaceinfo" -> AtomWriter.namespaceInfo();
            case "$resources/queues" -> page(request, all(Description.Kind.QUEUE), AtomWriter::entry);
            case "$resources/topics" -> page(request, all(Description.Kind.TOPIC), AtomWriter::entry);
            // For a missing queue or topic Azure answers 200 with an empty feed, not 404.
            default ->
                request.method().equals("GET") && namespace.find(path).isEmpty()
                        ? AtomWriter.feed(List.of(), null)
                        : entity(request, path, body -> create(path, body));
        };
    }

    private String entity(HttpConnection.Request request, String path, Function<AtomReader, Entity> create) {
        return switch (request.method()) {
            case "GET" -> AtomWriter.entry(namespace.get(path));
            case "DELETE" -> {
                namespace.delete(namespace.get(path));
                yield "";
            }
            case "PUT" -> {
                AtomReader body = new AtomReader(request.body());
                if (!isUpdate(request)) {
                    yield AtomWriter.entry(create.apply(body));
                }
                Entity entity = namespace.get(path);
                namespace.update(entity, body.description());
                yield AtomWriter.entry(entity);
            }
            default -> throw unsupported(request);
        };
    }

    private Entity create(String path, AtomReader body) {
        Description description = body.description();
        if (description.kind == Description.Kind.SUBSCRIPTION) {
            throw Refusal.Reason.BAD_ARGUMENT.because("A subscription belongs under a topic.");
        }
        return namespace.create(path, description);
    }

    private Entity subscribe(Topic topic, String name, AtomReader body) {
        Description description = body.description();
        if (description.kind != Description.Kind.SUBSCRIPTION) {
            throw Refusal.Reason.BAD_ARGUMENT.because("Only a subscription can be created under a topic.");
        }
        return namespace.subscribe(topic, name, description, body.defaultRule());
    }

    private static String rule(HttpConnection.Request request, Mailbox subscription, String name) {
        return switch (request.method()) {
            case "GET" -> AtomWriter.entry(subscription.rules.get(name));
            case "DELETE" -> {
                subscription.rules.remove(name);
                yield "";
            }
            case "PUT" -> {
                Rule rule = new AtomReader(request.body()).rule(name);
                if (isUpdate(request)) {
                    subscription.rules.remove(name);
                }
                subscription.rules.add(rule);
                subscription.touch();
                yield AtomWriter.entry(rule);
            }
            default -> throw unsupported(request);
        };
    }

    private Stream<Entity> all(Description.Kind kind) {
        return namespace.all().stream().filter(entity -> entity.description.kind == kind);
    }

    private static <T> String page(HttpConnection.Request request, Stream<T> items, Function<T, String> entry) {
        if (!request.method().equals("GET")) {
            throw unsupported(request);
        }
        Map<String, String> query =
                Names.parameters(Objects.requireNonNullElse(request.uri().getQuery(), ""));
        int skip = Integer.parseInt(query.getOrDefault("$skip", "0"));
        int top = Math.min(MAX_PAGE, Integer.parseInt(query.getOrDefault("$top", String.valueOf(MAX_PAGE))));
        List<String> entries = items.skip(skip).limit(top).map(entry).toList();
        // A full page links to the next, even if that one is empty.
        String next = "http://" + request.headers().get("Host") + request.uri().getRawPath() + "?%24skip="
                + (skip + top) + "&%24top=" + top;
        return AtomWriter.feed(entries, entries.size() == top ? next : null);
    }

    private static boolean isUpdate(HttpConnection.Request request) {
        return request.headers().containsKey("If-Match");
    }

    private static Refusal unsupported(HttpConnection.Request request) {
        return Refusal.notModelled(request.method() + " on " + request.uri().getPath());
    }
}
