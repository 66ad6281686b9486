package dev.waybill.servicebus;

import static dev.waybill.spi.Text.quote;

import com.azure.messaging.servicebus.ServiceBusReceivedMessage;
import com.azure.messaging.servicebus.ServiceBusReceiverAsyncClient;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A link without sessions, whose messages another receiver could have instead. Confined to its receiver's thread. */
final class SharedFeed {
    private static final Logger LOG = LoggerFactory.getLogger(SharedFeed.class);
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);

    private final Namespace namespace;
    private final Feed feed;

    /** Runs while messages lie in the buffer that nobody takes. */
    private @Nullable Deadline unwanted;

    private int salvaged;

    SharedFeed(Namespace namespace, Source source, Signal signal, boolean keyed) {
        this.namespace = namespace;
        this.feed = new Feed(namespace.receiver(source), source, signal, keyed).open();
    }

    Feed feed() {
        return feed;
    }

    /** Takes up to {@code most}, and asks for as many as then remain wanted. */
    void collect(int most, long bytes, List<Delivery> into) {
        int first = into.size();
        int taken = feed.take(most, 0, 0, into);
        feed.ask(Math.min(most - taken, PollingReceiver.MOST_UNSETTLED - feed.held()), bytes);
        if (feed.source().deadLetters()) {
            into.subList(first, into.size()).forEach(this::report);
        }
        if (feed.next() == null) {
            unwanted = null;
        } else if (unwanted == null) {
            unwanted = Deadline.after(LONGEST_WAIT);
        } else if (unwanted.hasPassed()) {
            giveBackBuffer();
        }
    }

    private void report(Delivery delivery) {
        if (Integer.bitCount(++salvaged) == 1) { // Ever more rarely.
            LOG.warn(
                    "A message lay in {} for the reason {}, and goes to the group now ({} so far).",
                    feed.source(),
                    quote(String.valueOf(((Received) delivery).message().getDeadLetterReason())),
                    salvaged);
        }
    }

    /** Credit that was out at a pause brought these, and their locks are running down. */
    private void giveBackBuffer() {
        List<Delivery> buffered = new ArrayList<>();
        feed.take(Integer.MAX_VALUE, 0, 0, buffered);
        unwanted = null;
        List<ServiceBusReceivedMessage> messages = buffered.stream()
                .map(delivery -> ((Received) delivery).message())
                .toList();
        messages.forEach(feed::settled);
        Namespace.run(() -> abandon(feed.client(), messages).subscribe());
    }

    /**
     * Closes the link, and then unlocks its messages, which the service may leave locked. Done the other way round, the
     * link's spare credit would fetch them again. The question in between makes sure that the link has closed.
     */
    CompletableFuture<Void> close() {
        Mono<Void> handBack = Mono.defer(() -> {
            List<ServiceBusReceivedMessage> unsettled = feed.unsettled();
            return unsettled.isEmpty() || namespace.isClosed()
                    ? Mono.empty()
                    : namespace.withoutLink(
                            feed.source(), client -> Pulse.beat(client).then(abandon(client, unsettled)));
        });
        return Namespace.start(feed.detach()
                .then(handBack)
                .timeout(namespace.settings().given().connectTimeout())
                .onErrorComplete()
                .doFinally(end -> namespace.release(feed.client())));
    }

    private static Mono<Void> abandon(ServiceBusReceiverAsyncClient client, List<ServiceBusReceivedMessage> messages) {
        return Flux.fromIterable(messages)
                .flatMap(message -> client.abandon(message).onErrorComplete())
                .then();
    }
}
