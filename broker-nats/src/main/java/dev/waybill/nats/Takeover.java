package dev.waybill.nats;

import static io.nats.client.support.JsonValueUtils.readValue;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.ConsumerInfo;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Readies a partition's consumer for a new owner. Left alone, the server would deliver new messages ahead of those that
 * the last owner left unacknowledged. So new ones are barred while those are made due, collected and sorted. A crash
 * half-way leaves settings that the next takeover recognises and puts right.
 */
final class Takeover {
    /** The partition's lease guards its messages, so they need none of their own. */
    static final Duration RESTING_ACK_WAIT = Duration.ofHours(1);

    /** The engine's window bounds what is unacknowledged. */
    static final int UNLIMITED = -1;

    private static final Duration AT_ONCE = Duration.ofMillis(1);

    /** The server looks for what is due 100 ms after a change of settings. */
    private static final long EXPIRING_MS = 250;

    private final Api api;
    private final String stream;
    private final String consumer;
    private boolean abandoned;

    Takeover(Api api, String stream, String consumer) {
        this.api = api;
        this.stream = stream;
        this.consumer = consumer;
    }

    static boolean isResting(ConsumerInfo info) {
        ConsumerConfiguration config = info.getConsumerConfiguration();
        return RESTING_ACK_WAIT.equals(config.getAckWait()) && config.getMaxAckPending() != 1;
    }

    /** Gives the consumer once it delivers its unacknowledged messages and no others, or has none. */
    CompletableFuture<ConsumerInfo> bar() {
        return api.consumer(stream, consumer)
                .thenCompose(info -> info.getNumAckPending() == 0
                        ? completedFuture(info)
                        : update(info, AT_ONCE, 1)
                                .thenComposeAsync(
                                        expiring -> update(expiring, RESTING_ACK_WAIT, 1),
                                        CompletableFuture.delayedExecutor(EXPIRING_MS, MILLISECONDS, Runnable::run)));
    }

    /** Lets new messages through again. */
    CompletableFuture<ConsumerInfo> unbar(ConsumerInfo info) {
        return isResting(info) ? completedFuture(info) : update(info, RESTING_ACK_WAIT, UNLIMITED);
    }

    /** No update is sent after this returns, so none can disturb the next owner. */
    synchronized void abandon() {
        abandoned = true;
    }

    private synchronized CompletableFuture<ConsumerInfo> update(ConsumerInfo info, Duration ackWait, int maxPending) {
        if (abandoned) {
            return completedFuture(info);
        }
        Map<String, Object> config = new HashMap<>(readValue(info.getJv(), "config").map);
        config.put("ack_wait", ackWait.toNanos());
        config.put("max_ack_pending", maxPending);
        return api.putConsumer(stream, consumer, config);
    }
}
