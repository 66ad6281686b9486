package dev.waybill.servicebus;

import static dev.waybill.spi.Text.quote;
import static java.util.stream.Collectors.toSet;
import static java.util.stream.Collectors.toUnmodifiableSet;

import com.azure.core.exception.ResourceNotFoundException;
import com.azure.core.http.rest.PagedFlux;
import com.azure.core.http.rest.PagedResponse;
import com.azure.messaging.servicebus.administration.ServiceBusAdministrationAsyncClient;
import com.azure.messaging.servicebus.administration.models.SubscriptionProperties;
import com.azure.messaging.servicebus.administration.models.TopicProperties;
import dev.waybill.GroupDescription;
import dev.waybill.GroupDescription.State;
import dev.waybill.Lag;
import dev.waybill.TopicDescription.Partition;
import dev.waybill.servicebus.Faults.Action;
import dev.waybill.spi.Catalog;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Layout;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A namespace's topics and subscriptions, through the management API. */
final class ServiceBusCatalog implements Catalog {
    /** A page has 100 entities, and costs as much of the namespace's throughput as 10 messages. */
    private static final Duration MEMORY_FOR_A_PAGE = Duration.ofSeconds(2);

    private final Namespace namespace;
    private final ServiceBusAdministrationAsyncClient management;
    private final EntityNames names;
    private final Entities entities;
    private final Sessions sessions;
    private final PeekingBacklog backlog;
    private final Consumer<Destination> onGroupsGone;
    private final AtomicInteger changes = new AtomicInteger();
    private volatile @Nullable Listing listing;

    /** @param changes how many changes this instance had made when the listing began */
    private record Listing(Set<String> topics, int changes, Deadline stale) {}

    ServiceBusCatalog(
            Namespace namespace,
            EntityNames names,
            Entities entities,
            Sessions sessions,
            PeekingBacklog backlog,
            Consumer<Destination> onGroupsGone) {
        this.namespace = namespace;
        this.management = namespace.management();
        this.names = names;
        this.entities = entities;
        this.sessions = sessions;
        this.backlog = backlog;
        this.onGroupsGone = onGroupsGone;
    }

    /** Notes that this instance has created or deleted a topic, which the next listing then shows. */
    void changed() {
        changes.incrementAndGet();
    }

    @Override
    public Set<String> topics() {
        Listing last = listing;
        int before = changes.get();
        if (last != null && last.changes() == before && !last.stale().hasPassed()) {
            return last.topics();
        }
        List<List<TopicProperties>> pages = pages(Action.manage("list the topics"), management.listTopics());
        Set<String> topics = pages.stream()
                .flatMap(List::stream)
                .flatMap(topic -> name(topic).stream())
                .collect(toUnmodifiableSet());
        listing = new Listing(topics, before, Deadline.after(MEMORY_FOR_A_PAGE.multipliedBy(pages.size())));
        return topics;
    }

    @Override
    public Set<String> existing(Set<Destination> wanted) {
        try {
            return wanted.stream()
                    .map(Destination::name)
                    .filter(topics()::contains)
                    .collect(toSet());
        } catch (TransportException e) {
            if (e.fault() != Fault.DENIED) {
                throw e;
            }
            return Set.of();
        }
    }

    @Override
    public List<Partition> partitions(Destination topic) {
        Layout layout = entities.declare(topic, false);
        int count = layout.keying() == Layout.Keying.KEYED ? layout.partitions() : 1;
        return IntStream.range(0, count).mapToObj(Partition::of).toList();
    }

    @Override
    public List<GroupDescription> groups(Destination topic) {
        return lasting(topic).stream()
                .map(subscription -> describe(topic, subscription))
                .toList();
    }

    /** Only a keyed group has a roster, and only Waybill's instances sign it. */
    private GroupDescription describe(Destination topic, SubscriptionProperties subscription) {
        Source source = Source.subscription(names.entity(topic), subscription.getSubscriptionName());
        Optional<Integer> members = !subscription.isSessionRequired()
                ? Optional.empty()
                : namespace
                        .await(
                                Action.listen(source),
                                new Roster(sessions, source)
                                        .census()
                                        .onErrorComplete(failure -> Faults.classify(failure) != Fault.UNAVAILABLE))
                        .filter(count ->
                                count > 0 || Blueprints.groupOf(subscription).isPresent());
        return new GroupDescription(
                topic.name(),
                name(topic, subscription),
                members.map(count -> count > 0 ? State.RUNNING : State.STOPPED).orElse(State.UNKNOWN),
                members.map(OptionalInt::of).orElse(OptionalInt.empty()));
    }

    /** The service counts a subscription as a whole, and not by session. */
    @Override
    public Lag lag(Destination topic, String group) {
        return new Lag(Map.of(0, backlog.count(source(topic, group))));
    }

    @Override
    public void deleteGroup(Destination topic, String group) {
        Source source = source(topic, group);
        try {
            namespace.await(
                    Action.manage("delete " + source),
                    management.deleteSubscription(source.entity(), source.subscription()));
        } finally {
            onGroupsGone.accept(topic);
        }
    }

    /** The request would delete a queue of that name too, so it is first seen to be a topic. */
    @Override
    public void deleteTopic(Destination topic) {
        String name = names.entity(topic);
        try {
            namespace.await(
                    Action.manage("delete the topic " + quote(name)),
                    entities.findTopic(name)
                            .flatMap(found ->
                                    management.deleteTopic(name).onErrorComplete(ResourceNotFoundException.class)));
        } finally {
            onGroupsGone.accept(topic);
            changed();
        }
    }

    private List<SubscriptionProperties> lasting(Destination topic) {
        String name = names.entity(topic);
        return pages(Action.manage("list the subscriptions of " + quote(name)), management.listSubscriptions(name))
                .stream()
                .flatMap(List::stream)
                .filter(subscription -> !Blueprints.isBroadcast(subscription))
                .toList();
    }

    /** Each page has the connect timeout to itself. */
    private <T> List<List<T>> pages(Action action, PagedFlux<T> all) {
        List<List<T>> pages = new ArrayList<>();
        String token = null;
        do {
            PagedResponse<T> page = namespace.get(
                    action,
                    (token == null ? all.byPage() : all.byPage(token)).take(1).next());
            pages.add(page.getValue());
            token = page.getContinuationToken();
        } while (token != null);
        return pages;
    }

    /** Empty for someone else's topic that no name leads to without a binding. */
    private Optional<String> name(TopicProperties topic) {
        return Stream.concat(
                        Blueprints.marking(topic).map(Blueprints.Marking::name).stream(), Stream.of(topic.getName()))
                .filter(name -> names.topic(name).equalsIgnoreCase(topic.getName()))
                .findFirst();
    }

    private String name(Destination topic, SubscriptionProperties subscription) {
        String own = subscription.getSubscriptionName();
        return Blueprints.groupOf(subscription)
                .filter(group -> own.equalsIgnoreCase(names.group(topic, group).subscription()))
                .orElse(own);
    }

    /** Someone else's subscription is listed by its own name, which a group's of that name might not have. */
    private Source source(Destination topic, String group) {
        Source usual = names.group(topic, group);
        if (group.equals(usual.subscription())) {
            return usual;
        }
        try {
            List<String> present = lasting(topic).stream()
                    .map(SubscriptionProperties::getSubscriptionName)
                    .toList();
            return present.contains(group) && !present.contains(usual.subscription())
                    ? Source.subscription(usual.entity(), group)
                    : usual;
        } catch (TransportException e) {
            if (e.fault() != Fault.DENIED) {
                throw e;
            }
            return usual;
        }
    }
}
