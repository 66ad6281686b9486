package dev.waybill.kafka;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.Compression;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Sender;
import dev.waybill.spi.TransportException;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.admin.TopicDescription;
import org.jspecify.annotations.Nullable;

/**
 * Sends to one topic. A producer has one compression, so this has a {@link Channel} for that of its first parcel, and
 * goes through a {@link Switchboard} from the first that wants another.
 */
final class KafkaSender implements Sender {
    private final Cluster cluster;
    private final Watch watch;
    private final TopicDescription topic;
    private final int topicLimit;
    private final Compression usual;

    private volatile Channel main;
    private volatile boolean used;
    private volatile @Nullable Switchboard switchboard;
    private volatile boolean closed;

    /** Blocks until the producer knows the topic, so that sends do not. */
    KafkaSender(Cluster cluster, Watch watch, TopicDescription topic, int topicLimit, Deadline deadline) {
        this.cluster = cluster;
        this.watch = watch;
        this.topic = topic;
        this.topicLimit = topicLimit;
        usual = cluster.settings().compression();
        main = Channel.open(cluster, watch, topic, settings(usual, true), usual, deadline);
    }

    @Override
    public void send(Parcel parcel) {
        Compression wanted = requireNonNullElse(parcel.compression(), usual);
        if (!used) {
            begin(wanted);
        }
        Channel channel = main;
        if (wanted != channel.compression() || switchboard != null) {
            switchboard().send(parcel, wanted);
            return;
        }
        var unused = channel.send(parcel);
        Switchboard raced = switchboard;
        if (raced != null) {
            raced.drainMain();
        }
    }

    @Override
    public boolean isBroken() {
        Switchboard board = switchboard;
        return board == null ? main.isBroken() : board.isBroken();
    }

    @Override
    public void close() {
        close(isBroken() ? Duration.ZERO : Channel.CLOSE_GRACE);
    }

    /** Closes at once, failing what is unreported. */
    void abandon() {
        close(Duration.ZERO);
    }

    boolean isClosed() {
        return closed;
    }

    private void close(Duration grace) {
        closed = true;
        main.close(grace);
        Switchboard board = switchboard;
        if (board != null) {
            board.close();
        }
    }

    /** Finishes opening, since only a parcel tells of its topic's compression. */
    private synchronized void begin(Compression wanted) {
        Channel replaced = main;
        if (!used && wanted != replaced.compression() && !replaced.isBroken()) {
            try {
                main = open(wanted, true);
                (closed ? main : replaced).close(Duration.ZERO);
            } catch (TransportException e) {
                replaced.breakOff(e);
            }
        }
        used = true;
    }

    private synchronized Switchboard switchboard() {
        Switchboard board = switchboard;
        if (board == null) {
            board = new Switchboard(main, compression -> open(compression, false), cluster.settings(), topic.name());
            switchboard = board;
            board.drainMain(); // A direct send either ends before this, or sees the switchboard.
        }
        return board;
    }

    private Channel open(Compression compression, boolean holdsWindow) {
        Deadline deadline = Deadline.after(cluster.settings().sendTimeout());
        try {
            return Channel.open(cluster, watch, topic, settings(compression, holdsWindow), compression, deadline);
        } catch (RuntimeException e) {
            throw cluster.faults().translate(Channel.action(topic.name()), e);
        }
    }

    private Map<String, Object> settings(Compression compression, boolean holdsWindow) {
        return cluster.settings()
                .producer(topic.name(), topic.partitions().size(), topicLimit, compression, holdsWindow);
    }
}
