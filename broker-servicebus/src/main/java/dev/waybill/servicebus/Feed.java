package dev.waybill.servicebus;

import com.azure.messaging.servicebus.ServiceBusReceivedMessage;
import com.azure.messaging.servicebus.ServiceBusReceiverAsyncClient;
import dev.waybill.servicebus.Faults.Action;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Frame;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * One receiving link: the credit that it has given, and the messages that have come and are not settled. The SDK's
 * threads fill it and settle, and the rest is confined to its receiver's thread.
 */
final class Feed extends BaseSubscriber<ServiceBusReceivedMessage> {
    /** What a message is taken to weigh until some have come. */
    private static final int FIRST_GUESS_BYTES = 256 << 10;

    /** The SDK buffers 256 deliveries of a link, and closes the link when a burst overflows that. */
    private static final int MOST_AHEAD = 250;

    private final ServiceBusReceiverAsyncClient client;
    private final Source source;
    private final Signal signal;
    private final boolean keyed;
    private final Queue<Arrival> arrived = new ConcurrentLinkedQueue<>();

    /** Taken from the buffer and not settled. */
    private final Set<ServiceBusReceivedMessage> held = ConcurrentHashMap.newKeySet();

    private final CompletionBacklog backlog = new CompletionBacklog(System.nanoTime());
    private final CompletableFuture<Boolean> subscribed = new CompletableFuture<>();

    /** The credit that is out, and the messages in the buffer. */
    private int ahead;

    private int messageBytes = FIRST_GUESS_BYTES;
    private long lastTaken = System.nanoTime();

    /** A message is read on the thread that has just decoded it, which spares the receiver's one thread. */
    private record Arrival(ServiceBusReceivedMessage message, Frame frame) {}

    Feed(ServiceBusReceiverAsyncClient client, Source source, Signal signal, boolean keyed) {
        this.client = client;
        this.source = source;
        this.signal = signal;
        this.keyed = keyed;
    }

    /** Starts to receive. The service sends nothing before {@link #ask}. */
    Feed open() {
        Namespace.run(() -> Flux.defer(client::receiveMessages).subscribe(this));
        return this;
    }

    ServiceBusReceiverAsyncClient client() {
        return client;
    }

    Source source() {
        return source;
    }

    /** Gives credit, so that about that much is on its way or in the buffer. Credit cannot be taken back. */
    void ask(int messages, long bytes) {
        int wanted = (int) Math.min(
                Math.min(Math.min(messages, MOST_AHEAD), backlog.room(System.nanoTime())),
                Math.max(1, bytes / messageBytes));
        int more = wanted - ahead;
        if (more > 0 && ahead <= wanted / 2) {
            ahead = wanted;
            var unused = subscribed.thenRun(() -> Namespace.run(() -> request(more)));
        }
    }

    /** The oldest message in the buffer, which stays there. */
    @Nullable
    ServiceBusReceivedMessage next() {
        Arrival first = arrived.peek();
        return first == null ? null : first.message();
    }

    /** Moves messages from the buffer to the list, and returns how many. */
    int take(int most, int shard, int takeovers, List<Delivery> into) {
        int taken = 0;
        for (; taken < most && !arrived.isEmpty(); taken++) {
            Arrival arrival = arrived.remove();
            Received received = new Received(arrival.message(), arrival.frame(), shard, takeovers, this);
            held.add(received.message());
            messageBytes = Math.max(received.size(), messageBytes - messageBytes / 8) + 1;
            into.add(received);
        }
        if (taken > 0) {
            ahead -= taken;
            lastTaken = System.nanoTime();
        }
        return taken;
    }

    /** How long it is since a message was taken, or since it opened. */
    Duration quiet() {
        return Duration.ofNanos(System.nanoTime() - lastTaken);
    }

    CompletionBacklog backlog() {
        return backlog;
    }

    int held() {
        return held.size();
    }

    /** Any thread. */
    void settled(ServiceBusReceivedMessage message) {
        held.remove(message);
    }

    /** Everything that it has a lock on. */
    List<ServiceBusReceivedMessage> unsettled() {
        return Stream.concat(held.stream(), arrived.stream().map(Arrival::message))
                .toList();
    }

    @Override
    protected void hookOnSubscribe(Subscription subscription) {
        subscribed.complete(true);
    }

    @Override
    protected void hookOnNext(ServiceBusReceivedMessage message) {
        arrived.add(new Arrival(message, MessageFormat.read(message, keyed)));
        signal.ring();
    }

    @Override
    protected void hookOnError(Throwable failure) {
        signal.fail(Action.listen(source).failed(failure));
    }

    @Override
    protected void hookOnComplete() {
        signal.fail(new TransportException(Fault.UNAVAILABLE, "The link to " + source + " was closed."));
    }

    /** Keeps the end of the link from counting as a failure, and closes it. */
    Mono<Void> detach() {
        return Mono.fromFuture(subscribed, true).doOnNext(ready -> dispose()).then();
    }
}
