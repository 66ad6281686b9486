package dev.waybill.rabbitmq;

import dev.waybill.Plan;
import dev.waybill.Plan.Permission;
import dev.waybill.Plan.Resource;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Planner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The exchanges, queues and bindings that a service needs, and its rights. It makes the short-lived ones itself. */
record RabbitPlanner(Predicate<String> isBound) implements Planner, RabbitTraits {
    private static final String CONFIGURE = "configure";
    private static final String WRITE = "write";
    private static final String READ = "read";
    private static final Plan NOTHING = new Plan(List.of(), List.of());
    private static final Plan TO_QUEUES = onExchange("amq.default", WRITE);
    private static final Plan CATALOG = queueOf(CatalogQueue.QUEUE).and(onQueue(CatalogQueue.QUEUE.name(), READ));

    @Override
    public Plan sending(Destination topic) {
        return switch (topic.kind()) {
            case TOPIC -> exchangeOf(topic).and(onExchange(Route.of(topic).exchange(), WRITE));
            case REPLIES -> TO_QUEUES;
            case REDELIVERIES -> queueOf(topic).and(CATALOG).and(TO_QUEUES);
            case DEAD_LETTERS, REQUESTS -> queueOf(topic).and(TO_QUEUES);
        };
    }

    @Override
    public Plan receiving(Destination topic, @Nullable String group) {
        if (topic.kind() == Kind.REPLIES) {
            return onQueue(topic.name(), CONFIGURE, READ);
        }
        Plan reading = topic.kind() != Kind.TOPIC
                ? sending(topic).and(onQueue(topic.name(), READ))
                : exchangeOf(topic).and(CATALOG).and(group == null ? broadcast(topic) : group(topic, group));
        if (group == null) {
            return reading;
        }
        return reading.and(scratch(Names.creating(topic.name()), CONFIGURE))
                .and(topic.kind() == Kind.DEAD_LETTERS ? NOTHING : onQueue(Names.anyOf("strikes"), CONFIGURE))
                .and(TO_QUEUES);
    }

    private static Plan broadcast(Destination topic) {
        return onQueue(Names.anyOf("broadcast", topic.name()), CONFIGURE, WRITE, READ)
                .and(onExchange(Names.anyBroadcast(topic.name()), CONFIGURE, READ))
                .and(onExchange(Route.of(topic).exchange(), READ));
    }

    private Plan group(Destination topic, String group) {
        Route route = Route.of(topic);
        boolean partitioned = topic.keyed() && route.exchange().equals(topic.name());
        boolean bound = isBound.test(group);
        List<String> queues =
                bound ? List.of(group) : Groups.queues(topic.name(), group, partitioned ? topic.partitions() : 0);
        List<Resource> resources = new ArrayList<>();
        for (int number = 0; number < queues.size(); number++) {
            String queue = queues.get(number);
            if (bound) {
                resources.add(new Resource("queue", queue, Map.of()));
            } else {
                resources.add(queue(queue, Kind.TOPIC, topic.keyed()));
                resources.add(
                        binding(route.exchange(), queue, partitioned ? Integer.toString(number) : route.pattern()));
            }
        }
        String marker = Names.anyGroup(topic.name());
        resources.add(new Resource(
                "exchange",
                marker,
                Map.of("type", "fanout", "durable", "true", "internal", "true", "auto_delete", "true")));
        resources.add(binding(marker, queues.get(0), ""));
        return queues.stream()
                .map(queue -> onQueue(queue, READ))
                .reduce(new Plan(resources, List.of()), Plan::and)
                .and(scratch(Names.members(topic.name(), group), CONFIGURE, READ))
                .and(topic.keyed() ? onQueue(Names.anyOf("claim", topic.name(), group), CONFIGURE, READ) : NOTHING);
    }

    /** An exchange of which a binding takes one routing key is someone else's, and need only exist. */
    private static Plan exchangeOf(Destination topic) {
        String exchange = Route.of(topic).exchange();
        if (!exchange.equals(topic.name())) {
            return new Plan(List.of(new Resource("exchange", exchange, Map.of())), List.of());
        }
        Map<String, String> mark = Map.of("type", "fanout", "durable", "true", "internal", "true");
        return new Plan(
                Stream.concat(
                                Topics.records(topic).stream().map(name -> new Resource("exchange", name, mark)),
                                Stream.of(
                                        new Resource("exchange", exchange, Map.of("type", "topic", "durable", "true"))))
                        .toList(),
                List.of());
    }

    private static Plan queueOf(Destination topic) {
        return new Plan(List.of(queue(topic.name(), topic.kind(), topic.kind() == Kind.DEAD_LETTERS)), List.of());
    }

    private static Resource queue(String name, Kind kind, boolean ordered) {
        Map<String, String> settings = new HashMap<>(Map.of("durable", "true"));
        QuorumQueues.arguments(kind, ordered).forEach((argument, value) -> settings.put(argument, value.toString()));
        return new Resource("queue", name, settings);
    }

    private static Resource binding(String exchange, String queue, String key) {
        return new Resource(
                "binding",
                exchange + " -> " + queue,
                Map.of("source", exchange, "destination", queue, "routing_key", key));
    }

    private static Plan scratch(String queue, String... rights) {
        return onQueue(queue, rights).and(onQueue(Names.anyStandIn(queue), rights));
    }

    private static Plan onQueue(String name, String... rights) {
        return allowing("queue " + name, rights);
    }

    private static Plan onExchange(String name, String... rights) {
        return allowing("exchange " + name, rights);
    }

    private static Plan allowing(String on, String... rights) {
        return new Plan(
                List.of(),
                Stream.of(rights).map(right -> new Permission(right, on)).toList());
    }
}
