package dev.waybill.servicebus;

import com.azure.messaging.servicebus.ServiceBusReceivedMessage;
import dev.waybill.spi.Backlog;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Looks at a subscription and its native dead letters. Peeking takes only the Listen right, and sees locked messages.
 */
final class PeekingBacklog implements Backlog {
    /** The service may return fewer than it is asked for, and only an empty page is the last. */
    private static final int PAGE = 250;

    private final Namespace namespace;
    private final EntityNames names;

    PeekingBacklog(Namespace namespace, EntityNames names) {
        this.namespace = namespace;
        this.names = names;
    }

    @Override
    public long count(Destination topic, String group) {
        return count(names.group(topic, group));
    }

    long count(Source source) {
        return namespace
                .await(
                        Faults.Action.manage("count the messages of " + source),
                        namespace
                                .management()
                                .getSubscriptionRuntimeProperties(source.entity(), source.subscription())
                                .map(counts ->
                                        (long) counts.getActiveMessageCount() + counts.getDeadLetterMessageCount())
                                .onErrorComplete(Faults::isUnauthorized))
                .orElseGet(() -> scan(source, Long.MAX_VALUE, message -> {}));
    }

    @Override
    public List<Delivery> peek(Destination topic, String group, int max) {
        List<Delivery> found = new ArrayList<>();
        scan(
                names.group(topic, group),
                max,
                message -> found.add(new Received(message, MessageFormat.read(message, topic.keyed()), 0, 0, null)));
        return found;
    }

    private long scan(Source source, long max, Consumer<ServiceBusReceivedMessage> reader) {
        long seen = scanOne(source.deadLetterQueue(), max, reader);
        return seen + scanOne(source, max - seen, reader);
    }

    private long scanOne(Source source, long max, Consumer<ServiceBusReceivedMessage> reader) {
        long seen = 0;
        for (long from = 0; seen < max; ) {
            List<ServiceBusReceivedMessage> page = page(source, from, (int) Math.min(PAGE, max - seen));
            if (page.isEmpty()) {
                break;
            }
            page.forEach(reader);
            seen += page.size();
            from = page.get(page.size() - 1).getSequenceNumber() + 1;
        }
        return seen;
    }

    private List<ServiceBusReceivedMessage> page(Source source, long from, int most) {
        return namespace.get(
                Faults.Action.listen(source),
                namespace.withoutLink(
                        source, client -> client.peekMessages(most, from).collectList()));
    }
}
