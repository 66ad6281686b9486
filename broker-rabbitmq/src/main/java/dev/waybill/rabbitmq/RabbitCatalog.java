package dev.waybill.rabbitmq;

import static dev.waybill.spi.Text.quote;

import com.rabbitmq.client.AMQP;
import dev.waybill.GroupDescription;
import dev.waybill.GroupDescription.State;
import dev.waybill.Lag;
import dev.waybill.TopicDescription.Partition;
import dev.waybill.spi.Catalog;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Describes and deletes topics and groups. AMQP lists nothing, and asking after a name that is absent is an error in
 * the server's log. So the {@link Register} says which names to ask after, and the server has the last word.
 */
final class RabbitCatalog implements Catalog {
    /** How long a listed topic is believed in. */
    private static final Duration TRUST = Duration.ofSeconds(10);

    /** How often to ask after a name without the register's help. */
    private static final Duration BLIND_LOOKS = Duration.ofMinutes(5);

    /** A queue learns only a moment later that its consumer has closed. */
    private static final Duration LEAVING = Duration.ofSeconds(1);

    private final Link link;
    private final Topics topics;
    private final Groups groups;
    private final QuorumQueues quorum;
    private final ScratchQueues scratch;
    private final Register register;
    private final Map<String, Deadline> trusted = new ConcurrentHashMap<>();
    private final Map<String, Deadline> sought = new ConcurrentHashMap<>();

    RabbitCatalog(
            Link link, Topics topics, Groups groups, QuorumQueues quorum, ScratchQueues scratch, Register register) {
        this.link = link;
        this.topics = topics;
        this.groups = groups;
        this.quorum = quorum;
        this.scratch = scratch;
        this.register = register;
    }

    @Override
    public Set<String> topics() {
        trusted.values().removeIf(Deadline::hasPassed);
        return Faults.unless(Fault.MISSING, register::entries).orElseGet(register::unlisted).stream()
                .filter(entry -> entry.type() == Entry.Type.TOPIC)
                .map(Entry::topic)
                .filter(name -> trusted.containsKey(name) || isStillThere(name))
                .collect(Collectors.toSet());
    }

    private boolean isStillThere(String topic) {
        boolean there = confirm(new Destination(topic, Kind.TOPIC, false, 1));
        if (there) {
            trusted.put(topic, Deadline.after(TRUST));
        }
        return there;
    }

    /** Only what delayed messages wait in is asked after often enough to need the register. */
    @Override
    public Set<String> existing(Set<Destination> wanted) {
        Optional<Set<Entry>> readable = readable();
        Set<Entry> listed = readable.orElseGet(register::unlisted);
        return wanted.stream()
                .filter(topic -> topic.kind() != Kind.REDELIVERIES
                        ? isVisible(topic)
                        : listed.contains(Topics.entry(topic)) ? confirm(topic) : seek(topic, readable.isEmpty()))
                .map(Destination::name)
                .collect(Collectors.toSet());
    }

    /** Whether something listed exists. It is struck off if it does not. */
    private boolean confirm(Destination topic) {
        boolean there = isVisible(topic);
        if (!there) {
            register.gone(Topics.entry(topic), () -> topics.exists(topic));
        }
        return there;
    }

    /** Asks after something unlisted: once if the register may lack it, and now and then if it cannot be read. */
    private boolean seek(Destination topic, boolean blind) {
        Deadline again = sought.get(topic.name());
        if (again == null ? !blind && !register.isIncomplete() : !blind || !again.hasPassed()) {
            return false;
        }
        boolean there = isVisible(topic);
        sought.put(topic.name(), Deadline.after(BLIND_LOOKS));
        if (there) {
            register.found(Topics.entry(topic));
        }
        return there;
    }

    private boolean isVisible(Destination topic) {
        return Faults.unless(Fault.DENIED, () -> topics.exists(topic)).orElse(false);
    }

    private Optional<Set<Entry>> readable() {
        try {
            return Optional.of(register.entries());
        } catch (TransportException e) {
            if (!Refusals.isRefusal(e)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    @Override
    public List<Partition> partitions(Destination topic) {
        return IntStream.range(0, topics.declare(topic, false).partitions())
                .mapToObj(Partition::of)
                .toList();
    }

    @Override
    public List<GroupDescription> groups(Destination topic) {
        topics.require(topic);
        List<Entry> listed =
                topic.kind() == Kind.TOPIC ? listedGroups(topic) : List.of(groups.entry(topic, topic.name()));
        return listed.stream().flatMap(group -> describe(topic, group).stream()).toList();
    }

    private List<Entry> listedGroups(Destination topic) {
        return register.entries().stream()
                .filter(entry -> entry.isGroup() && entry.topic().equals(topic.name()))
                .toList();
    }

    /** A paused member consumes nothing, and another client's consumer is no member. */
    private Optional<GroupDescription> describe(Destination topic, Entry group) {
        Optional<Integer> counted = members(group);
        int members = counted.orElse(0);
        Deadline patience = patience(members);
        List<AMQP.Queue.DeclareOk> queues = groups.queues(topic, group).stream()
                .flatMap(queue -> Faults.unless(Fault.MISSING, () -> quorum.look(queue, patience)).stream())
                .toList();
        if (queues.isEmpty()) {
            strikeOff(topic, group);
            return Optional.empty();
        }
        boolean running = members > 0 || queues.stream().anyMatch(queue -> queue.getConsumerCount() > 0);
        State state = running ? State.RUNNING : counted.isPresent() ? State.STOPPED : State.UNKNOWN;
        return Optional.of(new GroupDescription(
                topic.name(),
                group.group(),
                state,
                members > 0 || state == State.STOPPED ? OptionalInt.of(members) : OptionalInt.empty()));
    }

    private Optional<Integer> members(Entry group) {
        return Faults.unless(Fault.DENIED, () -> Roster.count(scratch, group.topic(), group.group()));
    }

    private static Deadline patience(int members) {
        return Deadline.after(members > 0 ? Duration.ZERO : LEAVING);
    }

    /** AMQP does not count what running instances have been sent. */
    @Override
    public Lag lag(Destination topic, String group) {
        Entry entry = entry(topic, group);
        List<String> queues = groups.queues(topic, entry);
        Deadline patience = patience(members(entry).orElse(0));
        return new Lag(IntStream.range(0, queues.size())
                .boxed()
                .collect(Collectors.toMap(
                        number -> number,
                        number -> Integer.toUnsignedLong(
                                quorum.look(queues.get(number), patience).getMessageCount()))));
    }

    /** An operator's tool need not have the bindings that the group's services have. */
    private Entry entry(Destination topic, String group) {
        topics.require(topic);
        Entry bound = new Entry(Entry.Type.BOUND, topic.name(), group);
        return readable().orElseGet(register::unlisted).contains(bound) ? bound : groups.entry(topic, group);
    }

    @Override
    public void deleteGroup(Destination topic, String group) {
        Entry entry = entry(topic, group);
        List<String> queues = groups.queues(topic, entry);
        if (queues.stream().noneMatch(link::hasQueue)) {
            throw Topics.missing("queue", queues.get(0));
        }
        delete(topic, entry);
    }

    /** A bound queue is someone else's, and stays. */
    private void delete(Destination topic, Entry group) {
        if (group.type() == Entry.Type.BOUND) {
            Audience.removeGroup(link, topic, group.group());
            register.gone(group, () -> false);
        } else {
            groups.queues(topic, group).forEach(quorum::delete);
            strikeOff(topic, group);
        }
    }

    private void strikeOff(Destination topic, Entry group) {
        String first = groups.queues(topic, group).get(0);
        register.gone(group, () -> link.hasQueue(first));
    }

    @Override
    public void deleteTopic(Destination topic) {
        topics.require(topic);
        if (topic.kind() == Kind.TOPIC) {
            String exchange = Route.of(topic).exchange();
            if (!exchange.equals(topic.name())) {
                throw new TransportException(
                        Fault.REFUSED,
                        "The topic is bound to one routing key of the exchange %s, which carries more. Delete its groups instead."
                                .formatted(quote(exchange)));
            }
            listedGroups(topic).forEach(group -> delete(topic, group));
        }
        topics.delete(topic);
    }
}
