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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;

/** The sends of one {@code publishAll}, none of which starts once one has failed. */
final class Batch {
    private volatile boolean failed;

    void fail() {
        failed = true;
    }

    boolean hasFailed() {
        return failed;
    }

    /** Waits for every send, through interrupts, since the caller must learn which were stored. */
    static List<Receipt> receipts(String topic, List<CompletableFuture<Receipt>> sends) {
        List<Receipt> receipts = new ArrayList<>(sends.size());
        SortedMap<Integer, Throwable> failed = new TreeMap<>();
        boolean interrupted = false;
        for (int index = 0; index < sends.size(); index = receipts.size() + failed.size()) {
            try {
                receipts.add(sends.get(index).get());
            } catch (ExecutionException e) {
                failed.put(index, Failures.unwrap(e));
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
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
