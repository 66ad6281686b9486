package dev.waybill.rabbitmq;

import static java.util.Objects.requireNonNull;

import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * One of the competing consumers of a queue. The server pushes, so the prefetch follows what the engine has room for:
 * large for quick handlers, and small for slow ones, which leaves their work to the other instances.
 */
final class SharedReceiver extends RabbitReceiver {
    private static final int MOST_PREFETCH = 65_535;

    /** How long the prefetch may be a poor fit. Changing it takes round trips. */
    private static final Duration TOLERANCE = Duration.ofSeconds(2);

    private final String queue;
    private final Roster roster;
    private int demand = 1;
    private Deadline misfitEnds = Deadline.after(TOLERANCE);
    private Deadline pauseEnds = Deadline.after(TOLERANCE);

    SharedReceiver(Link link, Groups groups, ReceiverSpec spec, Ownership ownership, ScratchQueues scratch) {
        super(link, groups, spec, ownership);
        String group = requireNonNull(spec.group());
        this.queue = groups.queues(spec.topic(), group).get(0);
        this.roster = new Roster(link, scratch, spec.topic().name(), group);
    }

    @Override
    void open() {
        read(0, link.open(), queue, 0);
        if (spec.topic().kind() == Kind.TOPIC) {
            roster.open(failure -> {
                if (failure.fault() != Fault.DENIED) {
                    intake.fail(failure);
                }
            });
            join();
        }
    }

    /** That only shows the group to be running while it is paused, so a user without the right does without. */
    private void join() {
        var unused = Faults.unless(Fault.DENIED, roster::members);
    }

    @Override
    public void close() {
        super.close();
        roster.close();
    }

    @Override
    public boolean isShared() {
        return true;
    }

    @Override
    public void demand(int messages) {
        demand = messages;
    }

    @Override
    int mostInAPoll() {
        return demand;
    }

    @Override
    public List<Delivery> poll(Set<Integer> paused, Duration maxWait) {
        if (!roster.takeLapsed().isEmpty()) {
            join();
        }
        QueueReader reader = reader(0);
        if (paused.isEmpty()) {
            pauseEnds = Deadline.after(TOLERANCE);
            fitPrefetch(reader);
        } else if (pauseEnds.hasPassed()) {
            reader.consume(0);
            reader.returnBuffered();
        }
        return super.poll(paused, maxWait);
    }

    private void fitPrefetch(QueueReader reader) {
        int most = Math.min(spec.window().messages(), MOST_PREFETCH);
        int wanted = Math.min(most, reader.held() + demand);
        int prefetch = reader.prefetch();
        boolean fits = wanted <= prefetch && wanted > prefetch / 2;
        if (!fits && (wanted >= 2 * prefetch || misfitEnds.hasPassed())) {
            // Handlers that have outgrown it at once are quick, and would otherwise need many steps to reach their
            // pace.
            boolean quick = prefetch > 0 && wanted >= 2 * prefetch;
            reader.consume(Math.min(most, quick ? 8 * wanted : wanted + wanted / 4));
            fits = true;
        }
        if (fits) {
            misfitEnds = Deadline.after(TOLERANCE);
        }
    }
}
