package dev.waybill.core.topology;

import static dev.waybill.spi.Text.quote;

import dev.waybill.ConfigurationException;
import dev.waybill.MessagingException;
import dev.waybill.MessagingNotSupportedException;
import dev.waybill.StartAt;
import dev.waybill.Topic;
import dev.waybill.core.config.Settings;
import dev.waybill.core.runtime.Memo;
import dev.waybill.spi.Catalog;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Layout.Keying;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Declares topics and groups, and remembers their layouts. Calls block, and throw {@link TransportException} for their
 * callers to translate.
 */
public final class Topology {
    private static final Duration TOPIC_POLL = Duration.ofMillis(200);

    private final Transport transport;
    private final Settings settings;
    private final Names names;
    private final Memo<String, Layout> layouts = new Memo<>();
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();

    /** The topology behind a transport. */
    public Topology(Transport transport, Settings settings) {
        this.transport = transport;
        this.settings = settings;
        this.names = Names.of(settings, transport);
    }

    /** The broker's names for things. */
    public Names names() {
        return names;
    }

    /** The layout to send by, declaring the topic on first use. Only its owner creates an inbox. */
    public Layout layout(Destination topic) {
        Layout layout = layouts.peek(topic.name());
        if (layout == null) {
            layout = layouts.get(topic.name(), () -> findForSending(topic));
            met(topic);
        }
        return agreed(topic, layout);
    }

    private Layout findForSending(Destination topic) {
        if (topic.kind() == Kind.REPLIES) {
            return transport.declare(topic, false);
        }
        Layout layout = find(topic);
        if (topic.kind() == Kind.DEAD_LETTERS || Names.isRung(topic)) {
            declareGroup(topic, topic.name(), StartAt.earliest());
        }
        return layout;
    }

    /** Whether this instance has declared a topic, and has had no reason to doubt it since. */
    public boolean isKnown(Destination topic) {
        return layouts.peek(topic.name()) != null;
    }

    /** Has a quick task run whenever this instance meets a topic or rung, which may be new, until the result is run. */
    public Runnable onChange(Runnable listener) {
        listeners.add(listener);
        return () -> listeners.remove(listener);
    }

    private void met(Destination topic) {
        if (topic.kind() == Kind.TOPIC || Names.isRung(topic)) {
            listeners.forEach(Runnable::run);
        }
    }

    /** What the broker has recorded about a topic now, if it has one. */
    public Optional<Layout> recorded(Destination topic) {
        return Faults.unlessMissing(() -> transport.declare(topic, false));
    }

    /** Whether the broker has the topic now, and not a namesake with other keying. */
    public boolean exists(Destination topic) {
        return recorded(topic).filter(layout -> agrees(topic, layout)).isPresent();
    }

    /** The descriptor, made keyed if the broker has it so; empty if the broker has no such topic. */
    public <T> Optional<Topic<T>> asRecorded(Topic<T> topic) {
        return recorded(names.topic(topic))
                .map(layout -> layout.keying() == Keying.KEYED && !topic.isKeyed() ? topic.keyed() : topic);
    }

    /** The transport's catalogue, or {@link MessagingNotSupportedException}. */
    public Catalog catalog() {
        return transport
                .unwrap(Catalog.class)
                .orElseThrow(
                        () -> new MessagingNotSupportedException(transport.brokerName(), "list and manage its topics"));
    }

    /** The application's topics, in order, by their names in the code. */
    public List<String> topics() {
        return catalog().topics().stream().flatMap(names::topicsInCode).sorted().toList();
    }

    /** Has the topic declared again before its next send. */
    public void forget(Destination topic) {
        layouts.forget(topic.name());
    }

    /** Makes sure, whatever is remembered, that a topic exists and that a group does if one is named. */
    public void declare(Destination topic, @Nullable String group, StartAt start) {
        Layout layout = find(topic);
        boolean known = isKnown(topic);
        forget(topic);
        agreed(topic, layouts.get(topic.name(), () -> layout));
        if (group != null) {
            declareGroup(topic, group, start);
        }
        if (!known) {
            met(topic);
        }
    }

    /** Makes sure of a topic that a group of its own name holds. */
    public void declareHeld(Destination topic) {
        declare(topic, topic.name(), StartAt.earliest());
    }

    private void declareGroup(Destination topic, String group, StartAt start) {
        patiently(() -> {
            transport.declareGroup(topic, group, start, settings.provision());
            return group;
        });
    }

    private Layout find(Destination topic) {
        try {
            return patiently(() -> transport.declare(topic, settings.provision()));
        } catch (TransportException e) {
            boolean explained = e.getCause() instanceof MessagingException;
            throw mayYetAppear(e) && !explained ? new TransportException(Fault.MISSING, missing(topic), e) : e;
        }
    }

    private <V> V patiently(Supplier<V> lookUp) {
        Deadline deadline = Deadline.after(settings.topicWait());
        while (true) {
            try {
                return lookUp.get();
            } catch (TransportException e) {
                if (!mayYetAppear(e)
                        || deadline.hasPassed()
                        || Thread.currentThread().isInterrupted()) {
                    throw e;
                }
                LockSupport.parkNanos(Math.min(TOPIC_POLL.toNanos(), deadline.nanosLeft()));
            }
        }
    }

    private boolean mayYetAppear(TransportException e) {
        return e.fault() == Fault.MISSING && !settings.provision();
    }

    private String missing(Destination topic) {
        String remedy = Names.isRung(topic)
                ? "declare what delays and durable retries need with admin().declare(needs)"
                : topic.kind() == Kind.DEAD_LETTERS || topic.kind() == Kind.REDELIVERIES
                        ? "subscribe withoutDeadLetters()"
                        : "set topicWait to wait longer for it";
        return "The topic %s does not exist on %s, and provision is false. Create it, or %s."
                .formatted(quote(topic.name()), transport.brokerName(), remedy);
    }

    private static boolean agrees(Destination topic, Layout layout) {
        return layout.keying() != (topic.keyed() ? Keying.UNKEYED : Keying.KEYED);
    }

    private static Layout agreed(Destination topic, Layout layout) {
        if (!agrees(topic, layout)) {
            throw new ConfigurationException("The topic %s was created %s, and stays so for life. %s"
                    .formatted(
                            quote(topic.name()),
                            topic.keyed() ? "unkeyed" : "keyed",
                            topic.keyed()
                                    ? "Remove keyed() or keyedBy(...) from its descriptor, or use a new topic."
                                    : "Add keyed() or keyedBy(...) to its descriptor."));
        }
        return layout;
    }
}
