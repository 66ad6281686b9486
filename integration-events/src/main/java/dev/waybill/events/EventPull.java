package dev.waybill.events;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.waybill.IngressBehavior;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingException;
import dev.waybill.Pull;
import dev.waybill.PullOptions;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.Topics;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads events in a behaviour, so that what is rejected or ignored never gets as far as the caller. */
final class EventPull<T> implements Pull<IntegrationEvent<T>> {
    private final Map<Message<?>, ReceivedEvent<T>> offered = Collections.synchronizedMap(new IdentityHashMap<>());
    private final Function<String, @Nullable TopicRouter> routerOfTopic;
    private final Pull<Message<byte[]>> messages;

    EventPull(MessageBroker broker, List<TopicRouter> routers, SubscribeOptions options, PullOptions pulling) {
        Topics<byte[]> topics;
        if (routers.size() == 1) {
            routerOfTopic = topic -> routers.get(0);
            topics = routers.get(0).topics();
        } else {
            routerOfTopic = routers.stream().collect(toMap(TopicRouter::name, router -> router))::get;
            topics = new Topics.Listed<>(routers.stream()
                    .<Topic<? extends byte[]>>map(router -> (Topic<byte[]>) router.topics())
                    .toList());
        }
        messages = broker.pull(topics, options.behavior(this::offer), pulling);
    }

    private void offer(Message<?> message, IngressBehavior.Chain chain) throws Exception {
        ReceivedEvent<T> event = read(message);
        if (event != null) {
            offered.put(message, event);
            try {
                chain.proceed();
            } finally {
                offered.remove(message);
            }
        }
    }

    private @Nullable ReceivedEvent<T> read(Message<?> message) throws InterruptedException {
        return requireNonNull(routerOfTopic.apply(message.topic())).read(message);
    }

    @Override
    public boolean hasNext() {
        return messages.hasNext();
    }

    @Override
    public IntegrationEvent<T> next() {
        Message<byte[]> message = messages.next();
        ReceivedEvent<T> event = offered.get(message);
        try {
            // Closing or a rebalance may have withdrawn the offer since hasNext() said yes.
            return event != null ? event : requireNonNull(read(message));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new MessagingException("Interrupted while reading an event from " + message.topic() + ".", e);
        }
    }

    @Override
    public void settle() {
        messages.settle();
    }

    @Override
    @SuppressWarnings("unchecked") // The pull refuses a message that is not its own.
    public void fail(IntegrationEvent<T> event, Throwable cause) {
        messages.fail((Message<byte[]>) ReceivedEvent.carrier(event), cause);
    }

    @Override
    public boolean settlesExplicitly() {
        return messages.settlesExplicitly();
    }

    @Override
    public void close() {
        messages.close();
    }
}
