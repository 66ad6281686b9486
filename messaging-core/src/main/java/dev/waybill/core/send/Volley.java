package dev.waybill.core.send;

import dev.waybill.PublishAllException;
import dev.waybill.Receipt;
import dev.waybill.core.runtime.Failures;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;

/** The sends of one {@code publishAll} or {@code forwardAll}. Confined to the caller's thread. */
final class Volley {
    private final List<CompletableFuture<Receipt>> sends = new ArrayList<>();
    private final CompletableFuture<Void> returned = new CompletableFuture<>();
    private int confirmed;

    /** Done when the call is, which is when its caller can know of a failure. */
    CompletableFuture<Void> returned() {
        return returned;
    }

    /** Adds a send, and returns whether to go on: whether none is seen to have failed. */
    boolean add(CompletableFuture<Receipt> send) {
        sends.add(send);
        for (; confirmed < sends.size() && sends.get(confirmed).isDone(); confirmed++) {
            if (sends.get(confirmed).isCompletedExceptionally()) {
                return false;
            }
        }
        return !send.isCompletedExceptionally();
    }

    /** Waits for every send, through interrupts, since the caller must learn which were stored. */
    List<Receipt> receipts(String topic) {
        List<Receipt> receipts = new ArrayList<>(sends.size());
        SortedMap<Integer, Throwable> failed = new TreeMap<>();
        for (int index = 0; index < sends.size(); index++) {
            try {
                receipts.add(sends.get(index).join());
            } catch (CompletionException | CancellationException e) {
                failed.put(index, Failures.unwrap(e));
            }
        }
        returned.complete(null);
        if (failed.isEmpty()) {
            return Collections.unmodifiableList(receipts);
        }
        SortedMap<Integer, Receipt> stored = new TreeMap<>();
        Iterator<Receipt> next = receipts.iterator();
        IntStream.range(0, sends.size())
                .filter(index -> !failed.containsKey(index))
                .forEach(index -> stored.put(index, next.next()));
        throw new PublishAllException(topic, stored, failed);
    }
}
