package dev.waybill.rabbitmq;

import static java.util.Objects.requireNonNull;

import dev.waybill.spi.Claims;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.ReceiverSpec;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A group's member on a keyed topic. The claims decide which partitions it reads, and each queue's single active
 * consumer keeps it waiting until the previous owner's messages are back at the front.
 */
final class PartitionReceiver extends RabbitReceiver implements Claims {
    /**
     * The same on every instance, and part of the stored format. A queue puts what is handed back behind what was
     * handed back earlier, so the order holds only if each consumer takes all that its predecessor had.
     */
    static final int PREFETCH = 500;

    private final List<String> queues;
    private final Roster roster;

    PartitionReceiver(Link link, Groups groups, ReceiverSpec spec, Ownership ownership, ScratchQueues scratch) {
        super(link, groups, spec, ownership);
        String group = requireNonNull(spec.group());
        this.queues = groups.queues(spec.topic(), group);
        this.roster = new Roster(link, scratch, spec.topic().name(), group);
    }

    @Override
    void open() {
        roster.open(intake::fail);
    }

    @Override
    public Optional<Claims> claims() {
        return Optional.of(this);
    }

    @Override
    public int shards() {
        return queues.size();
    }

    /** Claims last as long as the connection, whose heartbeats renew them. The round trip shows that it is alive. */
    @Override
    public Set<Integer> renew(Duration ttl) {
        intake.throwIfFailed();
        roster.members();
        // A partition whose lock went down with a node is still safe: nobody claims a queue that has a consumer.
        return roster.takeLapsed().stream().filter(number -> number >= shards()).collect(Collectors.toSet());
    }

    @Override
    public int members() {
        return roster.members();
    }

    @Override
    public boolean claim(int number, Duration ttl) {
        if (number >= shards()) {
            return roster.lock(number);
        }
        boolean claimed = link.look(queues.get(number)).getConsumerCount() == 0 && roster.lock(number);
        if (claimed) {
            read(number, link.open(), queues.get(number), PREFETCH);
        }
        return claimed;
    }

    @Override
    public void unclaim(int number) {
        stopReading(number);
        roster.unlock(number);
    }

    @Override
    public void close() {
        super.close();
        roster.close();
    }
}
