package dev.waybill.rabbitmq;

import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.ReceiverSpec;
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
    private int demand = 1;
    private Deadline misfitEnds = Deadline.after(TOLERANCE);
    private Deadline pauseEnds = Deadline.after(TOLERANCE);

    SharedReceiver(Link link, Groups groups, ReceiverSpec spec, Ownership ownership, String queue) {
        super(link, groups, spec, ownership);
        this.queue = queue;
    }

    @Override
    void open() {
        read(0, link.open(), queue, 0);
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
