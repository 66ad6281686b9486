package dev.waybill.kafka;

import static dev.waybill.spi.Text.quote;

import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Reads every partition of a topic without a group, and so leaves nothing on the broker. */
final class PrivateReceiver implements Receiver {
    private final Cluster cluster;
    private final String topic;
    private final Ownership ownership;
    private final Reader reader;
    /** Where the partitions start that existed on opening. Later ones start at their beginning. */
    private final Map<TopicPartition, Long> start;

    private volatile boolean open = true;

    PrivateReceiver(
            Cluster cluster,
            Watch watch,
            TopicDescription topic,
            ReceiverSpec spec,
            Ownership ownership,
            Deadline deadline) {
        this.cluster = cluster;
        this.topic = topic.name();
        this.ownership = ownership;
        start = cluster.offsets(Cluster.partitions(topic), spec.start(), deadline);
        reader = new Reader(cluster, watch, topic, spec, ownership);
    }

    @Override
    public List<Delivery> poll(Set<Integer> paused, Duration maxWait) {
        try {
            assignNewPartitions();
            List<Delivery> deliveries = reader.poll(paused, maxWait);
            RecordDelivery.finish(deliveries); // There is no commit to wait for.
            return deliveries;
        } catch (KafkaException e) {
            throw cluster.faults().translate("read the topic " + quote(topic), e);
        }
    }

    @Override
    public void wake() {
        reader.wake();
    }

    @Override
    public void ack(List<Delivery> done) {}

    @Override
    public void flush() {}

    @Override
    public boolean isAttached() {
        return open && reader.watched().isReachable() && !reader.watched().isDeleted();
    }

    @Override
    public void close() {
        open = false;
        reader.close();
    }

    private void assignNewPartitions() {
        int count = reader.watched().partitions();
        if (reader.shards().size() == count) {
            return;
        }
        List<TopicPartition> all = IntStream.range(0, count)
                .mapToObj(number -> new TopicPartition(topic, number))
                .toList();
        List<TopicPartition> added = all.subList(reader.shards().size(), count);
        reader.consumer().assign(all);
        added.forEach(partition -> reader.add(partition, Progress.at(start.getOrDefault(partition, 0L))));
        ownership.assigned(Reader.numbers(added));
    }
}
