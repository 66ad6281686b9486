package dev.waybill.core.topology;

import static dev.waybill.spi.Text.quote;

import dev.waybill.ConfigurationException;
import dev.waybill.MessagingException;
import dev.waybill.StartAt;
import dev.waybill.Topic;
import dev.waybill.core.config.Settings;
import dev.waybill.core.runtime.Memo;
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

    /** The topology behind a transport. */
    public Topology(Transport transport, Settings settings) {
        this.transport = transport;
        this.settings = settings;
        this.names = new Names(settings.topicBindings(), settings.groupBindings(), transport.maxNameLength());
    }

    /** The broker's names for things. */
    public Names names() {
        return names;
    }

    /** The layout to send by, declaring the topic on first use. Only its owner creates an inbox. */
    public Layout layout(Destination topic) {
        Layout layout = layouts.peek(topic.name());
        if (layout == null) {
            layout = layouts.get(
                    topic.name(), () -> topic.kind() == Kind.REPLIES ? transport.declare(topic, false) : find(topic));
        }
        return agreed(topic, layout);
    }

    /** Has the topic declared again before its next send. */
    public void forget(Destination topic) {
        layouts.forget(topic.name());
    }

    /** Makes sure, whatever is remembered, that a topic exists and that a group does if one is named. */
    public void declare(Destination topic, @Nullable String group, StartAt start) {
        Layout layout = find(topic);
        forget(topic);
        agreed(topic, layouts.get(topic.name(), () -> layout));
        if (group != null) {
            declareGroup(topic, group, start);
        }
    }

    /** Makes sure that a group has somewhere to keep its dead letters. */
    public void declareDeadLetters(String topic, String group) {
        Destination letters = names.deadLetters(topic, group);
        declare(letters, letters.name(), StartAt.earliest());
    }

    /** Declares a topic, and everything that each group will need when it subscribes. */
    public void declareAhead(Topic<?> topic, List<String> groups) {
        Destination destination = names.topic(topic);
        declare(destination, null, StartAt.earliest());
        for (String group : groups) {
            declareGroup(destination, names.group(group), StartAt.earliest());
            if (settings.provision()) {
                declareDeadLetters(topic.name(), group);
                declare(names.redeliveries(topic.name(), group), names.group(group), StartAt.earliest());
            }
        }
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
        boolean forDeadLetters = topic.kind() == Kind.DEAD_LETTERS || topic.kind() == Kind.REDELIVERIES;
        return "The topic %s does not exist on %s, and provision is false. Create it, or %s."
                .formatted(
                        quote(topic.name()),
                        transport.brokerName(),
                        forDeadLetters ? "subscribe withoutDeadLetters()" : "set topicWait to wait longer for it");
    }

    private static Layout agreed(Destination topic, Layout layout) {
        if (layout.keying() == (topic.keyed() ? Keying.UNKEYED : Keying.KEYED)) {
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
