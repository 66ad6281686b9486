package dev.waybill.kafka;

import static dev.waybill.kafka.Calls.retrying;
import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.waybill.Compression;
import dev.waybill.Position;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Sender;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Sends to one topic, in one compression, through a producer of its own. After a failed batch a producer goes on with
 * the next, and only closing it stops that; so a failure breaks the channel, and leaves other topics alone.
 */
final class Channel {
    static final Duration CLOSE_GRACE = Duration.ofMillis(500);

    private final String topic;
    private final Producer<byte[], byte[]> producer;
    private final Compression compression;
    private final Records records;
    private final Faults faults;
    private final Pacer pacer;
    private final Duration sendTimeout;
    private final Watch watch;
    private final Watch.Watched watched;
    /** What new parcels fail with, once it is broken. */
    private final AtomicReference<@Nullable TransportException> broken = new AtomicReference<>();

    private volatile boolean used;
    private volatile boolean answered;

    private Channel(
            TopicDescription description,
            Producer<byte[], byte[]> producer,
            Compression compression,
            Cluster cluster,
            Watch watch) {
        this.topic = description.name();
        this.producer = producer;
        this.compression = compression;
        pacer = new Pacer(
                (long) ClientSettings.BATCH_BYTES * description.partitions().size() / 2);
        this.watch = watch;
        faults = cluster.faults();
        sendTimeout = cluster.settings().sendTimeout();
        watched = watch.add(description, () -> breakOff(Faults.deleted(topic)));
        records = new Records(topic, watched, cluster.settings().partitioner());
    }

    /** Blocks until the producer knows the topic, so that sends do not. */
    static Channel open(
            Cluster cluster,
            Watch watch,
            TopicDescription topic,
            Map<String, Object> settings,
            Compression compression,
            Deadline deadline) {
        Producer<byte[], byte[]> producer = cluster.newProducer(settings);
        Channel channel = new Channel(topic, producer, compression, cluster, watch);
        try {
            retrying(deadline, TimeoutException.class, () -> producer.partitionsFor(topic.name()));
            return channel;
        } catch (RuntimeException e) {
            channel.close(Duration.ZERO);
            throw e;
        }
    }

    static String action(String topic) {
        return "send to the topic " + quote(topic);
    }

    Compression compression() {
        return compression;
    }

    /**
     * See {@link Sender#send}. Returns what is done once the parcel has been reported, or null if it has failed
     * already.
     */
    @Nullable
    Future<?> send(Parcel parcel) {
        TransportException refusal = broken.get();
        if (refusal != null) {
            parcel.failed(refusal);
            return null;
        }
        Report report = new Report(parcel);
        Future<?> outcome = null;
        try {
            outcome = producer.send(records.of(parcel), report);
        } catch (InterruptException e) {
            report.fail(faults.translate(action(topic), e));
        } catch (RuntimeException e) {
            // The producer was closed just now, or is in a state that it never leaves.
            report.fail(breakOff(e));
        }
        report.caller = null;
        if (report.failed) {
            return null;
        }
        if (!used) {
            used = true;
            var unused = watch.after(sendTimeout, this::breakOffIfUnanswered);
        }
        return outcome;
    }

    /** Blocks until the parcels so far have been reported, or it is broken. */
    void flush() {
        try {
            if (!isBroken()) {
                producer.flush();
            }
        } catch (KafkaException e) {
            breakOff(e);
        }
    }

    boolean isBroken() {
        return broken.get() != null;
    }

    /** What new parcels fail with, if it is broken. */
    @Nullable
    TransportException refusal() {
        return broken.get();
    }

    /** Fails what is unreported after the grace. */
    void close(Duration grace) {
        broken.compareAndSet(null, notSent("the connection was closed."));
        watched.close();
        Faults.despiteInterrupt(() -> producer.close(grace));
    }

    /** A producer expires nothing until a broker has given it an id, so its first sends need a timer of their own. */
    private void breakOffIfUnanswered() {
        if (!answered) {
            breakOff(new TimeoutException(Text.of(sendTimeout) + " have passed"));
        }
    }

    /** Stops the producer before it sends another batch, and returns why it is broken. */
    TransportException breakOff(RuntimeException why) {
        if (broken.compareAndSet(null, faults.translate(action(topic), why))) {
            Faults.despiteInterrupt(() -> producer.close(Duration.ZERO));
        }
        return requireNonNull(broken.get());
    }

    TransportException notSent(String reason) {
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

    private final class Report implements Callback {
        private final Parcel parcel;
        /** The thread that is inside send. It alone can find itself here, so the field needs no fence. */
        private @Nullable Thread caller = Thread.currentThread();

        private final long mark;
        /** That thread reads it unlocked, to learn only of what it has failed itself. */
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
