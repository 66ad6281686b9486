package dev.waybill.kafka;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.waybill.Header;
import dev.waybill.Position;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Sender;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Sends to one topic through a producer of its own. After a failed batch a producer goes on with the next, and only
 * closing it stops that; so a failure breaks the sender, and leaves other topics alone.
 */
final class KafkaSender implements Sender {
    static final Duration CLOSE_GRACE = Duration.ofMillis(500);

    private final String topic;
    private final Producer<byte[], byte[]> producer;
    private final Faults faults;
    private final Pacer pacer;
    private final Duration sendTimeout;
    private final Watch watch;
    private final Watch.Watched watched;
    /** What new parcels fail with, once it is broken. */
    private final AtomicReference<@Nullable TransportException> broken = new AtomicReference<>();

    private volatile boolean used;
    private volatile boolean answered;
    private volatile boolean closed;

    private KafkaSender(TopicDescription description, Producer<byte[], byte[]> producer, Cluster cluster, Watch watch) {
        this.topic = description.name();
        this.producer = producer;
        pacer = new Pacer(
                (long) ClientSettings.BATCH_BYTES * description.partitions().size() / 2);
        this.watch = watch;
        faults = cluster.faults();
        sendTimeout = cluster.settings().sendTimeout();
        watched = watch.add(description, () -> breakOff(Faults.deleted(topic)));
    }

    /** Blocks until the producer knows the topic, so that sends do not. */
    static KafkaSender open(Cluster cluster, Watch watch, TopicDescription topic, int topicLimit, Deadline deadline) {
        Producer<byte[], byte[]> producer = cluster.newProducer(topic, topicLimit);
        KafkaSender sender = new KafkaSender(topic, producer, cluster, watch);
        try {
            deadline.retrying(TimeoutException.class, () -> producer.partitionsFor(topic.name()));
            return sender;
        } catch (RuntimeException e) {
            sender.abandon();
            throw e;
        }
    }

    static String action(String topic) {
        return "send to the topic " + quote(topic);
    }

    @Override
    public void send(Parcel parcel) {
        TransportException refusal = broken.get();
        if (refusal != null) {
            parcel.failed(refusal);
            return;
        }
        Report report = new Report(parcel);
        try {
            var unused = producer.send(record(parcel), report);
        } catch (InterruptException e) {
            report.fail(faults.translate(action(topic), e));
        } catch (RuntimeException e) {
            // The producer was closed just now, or is in a state that it never leaves.
            report.fail(breakOff(faults.translate(action(topic), e)));
        }
        report.caller = null;
        if (!used && !report.hasFailed()) {
            used = true;
            var unused = watch.after(sendTimeout, this::breakOffIfUnanswered);
        }
    }

    @Override
    public boolean isBroken() {
        return broken.get() != null;
    }

    @Override
    public void close() {
        close(isBroken() ? Duration.ZERO : CLOSE_GRACE);
    }

    /** Closes at once, failing what is unreported. */
    void abandon() {
        close(Duration.ZERO);
    }

    boolean isClosed() {
        return closed;
    }

    private void close(Duration grace) {
        broken.compareAndSet(null, notSent("the connection was closed."));
        watched.close();
        Faults.despiteInterrupt(() -> producer.close(grace));
        closed = true;
    }

    private ProducerRecord<byte[], byte[]> record(Parcel parcel) {
        byte[] key = parcel.key();
        // Kafka places a key by the same rule. The topic may have been replaced by a smaller one since it was declared.
        Integer partition = key == null ? Integer.valueOf(parcel.partition() % watched.partitions()) : null;
        var record = new ProducerRecord<>(topic, partition, key, parcel.body());
        for (Header header : parcel.headers()) {
            record.headers().add(new SentHeader(header));
        }
        return record;
    }

    /** A producer expires nothing until a broker has given it an id, so its first sends need a timer of their own. */
    private void breakOffIfUnanswered() {
        if (!answered) {
            breakOff(faults.translate(action(topic), new TimeoutException(Text.of(sendTimeout) + " have passed")));
        }
    }

    /** Stops the producer before it sends another batch, and returns why it is broken. */
    private TransportException breakOff(TransportException why) {
        if (broken.compareAndSet(null, why)) {
            Faults.despiteInterrupt(() -> producer.close(Duration.ZERO));
        }
        return requireNonNull(broken.get());
    }

    private TransportException notSent(String reason) {
        return new TransportException(Fault.UNAVAILABLE, "Could not " + action(topic) + ": " + reason);
    }

    /** What a failure means for a record that the producer had accepted, and may have sent. */
    private TransportException afterAccepting(Exception failure) {
        TransportException why = faults.translate(action(topic), failure);
        boolean rejected = failure instanceof AuthorizationException
                || failure instanceof RecordTooLargeException
                || failure instanceof RecordBatchTooLargeException
                || failure instanceof InvalidRecordException
                || failure instanceof InvalidTimestampException;
        if (rejected) {
            return why;
        }
        TransportException earlier = broken.get();
        boolean cutOff = earlier != null && !(failure instanceof ApiException);
        return new TransportException(
                Fault.OUTCOME_UNKNOWN, String.valueOf((cutOff ? requireNonNull(earlier) : why).getMessage()), failure);
    }

    /** Kafka's own header class pays for two volatile writes. */
    private record SentHeader(Header header) implements org.apache.kafka.common.header.Header {
        @Override
        public String key() {
            return header.name();
        }

        @Override
        public byte @Nullable [] value() {
            return header.value();
        }
    }

    private final class Report implements Callback {
        private final Parcel parcel;
        /** The thread that is inside send. It alone can find itself here, so the field needs no fence. */
        private @Nullable Thread caller = Thread.currentThread();

        private final long mark;
        private boolean failed;

        Report(Parcel parcel) {
            this.parcel = parcel;
            mark = pacer.sending(parcel.size());
        }

        @Override
        public void onCompletion(RecordMetadata metadata, @Nullable Exception failure) {
            boolean atTheDoor = caller == Thread.currentThread();
            if (!answered && !atTheDoor) {
                answered = true;
            }
            if (failure == null) {
                parcel.stored(new Position(metadata.partition(), metadata.offset()));
                pacer.confirmed(mark);
            } else if (atTheDoor) {
                // The producer never accepted it, so nothing is behind it.
                fail(faults.translate(action(topic), failure));
            } else {
                TransportException why = afterAccepting(failure);
                // After a timeout a new producer looks for the cluster afresh.
                if (parcel.key() != null || failure instanceof TimeoutException) {
                    breakOff(notSent("an earlier send failed. " + why.getMessage()));
                }
                fail(why);
            }
        }

        private synchronized boolean hasFailed() {
            return failed;
        }

        /** A producer in a fatal state both throws and calls back. */
        private void fail(TransportException why) {
            synchronized (this) {
                if (failed) {
                    return;
                }
                failed = true;
            }
            parcel.failed(why);
        }
    }
}
