package dev.waybill.rabbitmq;

import static dev.waybill.spi.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.MessageProperties;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The queue whose messages add entries to the catalog and strike them off, a line for each. This is part of the stored
 * format. Calls block. Thread-safe.
 *
 * <p>Its length is its version, so one look tells an instance that there is nothing new to read. Whoever reads a long
 * one replaces it with a summary. A summary only adds, so a race or a crash can list something twice or list what is
 * gone, but never loses an entry. A stream would need no summaries, but reading one that is not up ends the connection.
 */
final class CatalogQueue {
    /** It is kept as dead letters are: in order, for one reader at a time. */
    static final Destination QUEUE = new Destination("waybill.catalog", Kind.DEAD_LETTERS, false, 1);

    static final int LONGEST = 64;

    /** The server keeps its log of a queue, every reading included, back to the oldest message. */
    static final int MOST_READINGS = 200;

    /** The length comes round again, so it is believed only while it is watched, and not for ever. */
    private static final Duration UNWATCHED = Duration.ofSeconds(3);

    private static final Duration UNREAD = Duration.ofMinutes(5);
    private static final Duration TIDYING = Duration.ofSeconds(2);
    private static final long FIRST_RETRY_MILLIS = 10;
    private static final long LONGEST_RETRY_MILLIS = 500;

    private final Link receiving;
    private final Link sending;
    private final QuorumQueues quorum;
    private final boolean provision;
    private final Refusals reading = new Refusals();
    private final Refusals writing = new Refusals();

    // Guarded by this.
    private Set<Entry> entries = Set.of();
    private int length;
    private Deadline watched = Deadline.after(Duration.ZERO);
    private Deadline read = Deadline.after(Duration.ZERO);

    CatalogQueue(Link receiving, Link sending, QuorumQueues quorum, boolean provision) {
        this.receiving = receiving;
        this.sending = sending;
        this.quorum = quorum;
        this.provision = provision;
    }

    /** What is listed now. */
    synchronized Set<Entry> read() {
        reading.attempt(this::refresh);
        return entries;
    }

    void add(Entry entry) {
        append(List.of("+" + entry.text()), sending.deadline());
    }

    void remove(Entry entry) {
        synchronized (this) { // At least here, should this user not be allowed to write.
            entries = entries.stream().filter(each -> !each.equals(entry)).collect(Collectors.toUnmodifiableSet());
        }
        append(List.of("-" + entry.text()), sending.deadline());
    }

    private void refresh() {
        Deadline deadline = receiving.deadline();
        receiving.await(deadline);
        for (long pause = FIRST_RETRY_MILLIS; ; pause = Math.min(2 * pause, LONGEST_RETRY_MILLIS)) {
            AMQP.Queue.DeclareOk queue = look(deadline);
            int now = queue.getMessageCount();
            boolean current = now == length && !watched.hasPassed() && !read.hasPassed();
            if (queue.getConsumerCount() == 0 && (now == 0 ? restore() : current || load(now))) {
                watched = Deadline.after(UNWATCHED);
                return;
            }
            if (!Link.pause(deadline, Duration.ofMillis(pause))) {
                throw QuorumQueues.busy(QUEUE.name());
            }
        }
    }

    private AMQP.Queue.DeclareOk look(Deadline patience) {
        return Faults.unless(Fault.MISSING, () -> quorum.look(QUEUE.name(), patience))
                .orElseGet(() -> {
                    if (!provision) {
                        throw Topics.missing("queue", QUEUE.name());
                    }
                    quorum.create(QUEUE);
                    return quorum.look(QUEUE.name(), patience);
                });
    }

    /** Waybill never leaves the queue empty, so if there were entries someone has purged or deleted it. */
    private boolean restore() {
        length = 0;
        if (!entries.isEmpty()) {
            var unused = summarize(1);
        }
        return true;
    }

    /** Returns false if another reader came first. */
    private boolean load(int expected) {
        try (Loan loan = new Loan(receiving, QUEUE.name())) {
            List<RabbitDelivery> messages = loan.take(Loan.LARGEST);
            if (messages.size() < Math.min(expected, Loan.LARGEST)) {
                return false;
            }
            entries = replay(messages);
            length = messages.size();
            read = Deadline.after(UNREAD);
            int shortened = length < LONGEST ? length : 1;
            if ((shortened < length || messages.get(0).deliveries() > MOST_READINGS) && summarize(shortened)) {
                loan.keep(messages);
                length = 0; // Others may have added something meanwhile.
                return messages.size() < Loan.LARGEST;
            }
            return true;
        }
    }

    private static Set<Entry> replay(List<RabbitDelivery> messages) {
        Set<Entry> listed = new HashSet<>();
        messages.stream()
                .flatMap(message -> new String(requireNonNullElse(message.body(), new byte[0]), UTF_8).lines())
                .forEach(line -> {
                    if (line.startsWith("+")) {
                        Entry.parse(line.substring(1)).ifPresent(listed::add);
                    } else if (line.startsWith("-")) {
                        Entry.parse(line.substring(1)).ifPresent(listed::remove);
                    }
                });
        return Set.copyOf(listed);
    }

    /** Appends every entry in one message, and empty ones to make up a length. Returns false if it could not. */
    private boolean summarize(int messages) {
        List<String> bodies = new ArrayList<>(Collections.nCopies(messages, ""));
        bodies.set(0, entries.stream().map(entry -> "+" + entry.text()).sorted().collect(Collectors.joining("\n")));
        try {
            append(bodies, Deadline.after(TIDYING));
            return true;
        } catch (TransportException e) {
            return false; // The next reader tries.
        }
    }

    private void append(List<String> bodies, Deadline deadline) {
        writing.attempt(() -> {
            if (look(Deadline.after(Duration.ZERO)).getMessageCount() == 0 && provision) {
                quorum.awaitStarted(QUEUE);
            }
            sending.call("add to the queue " + quote(QUEUE.name()), deadline, channel -> {
                channel.confirmSelect();
                for (String body : bodies) {
                    channel.basicPublish(
                            "", QUEUE.name(), MessageProperties.PERSISTENT_TEXT_PLAIN, body.getBytes(UTF_8));
                }
                channel.waitForConfirmsOrDie(Math.max(1, deadline.left().toMillis()));
                return bodies;
            });
        });
    }
}
