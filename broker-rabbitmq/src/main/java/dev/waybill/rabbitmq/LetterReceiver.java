package dev.waybill.rabbitmq;

import dev.waybill.spi.Delivery;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.ReceiverSpec;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** Reads dead letters. Their queue has a single active consumer, so readers take turns and hand back in order. */
final class LetterReceiver extends RabbitReceiver {
    /** The same for every reader, for the reason given at {@link PartitionReceiver#PREFETCH}. */
    static final int PREFETCH = 1_000;

    LetterReceiver(Link link, Groups groups, ReceiverSpec spec, Ownership ownership) {
        super(link, groups, spec, ownership);
    }

    @Override
    void open() {
        read(0, link.open(), spec.topic().name(), PREFETCH);
    }

    /** Nothing is on its way when it returns none, since the queue's count would leave that out. */
    @Override
    public List<Delivery> poll(Set<Integer> paused, Duration maxWait) {
        List<Delivery> batch = super.poll(paused, maxWait);
        if (!batch.isEmpty()) {
            return batch;
        }
        reader(0).catchUp();
        return super.poll(paused, Duration.ZERO);
    }
}
