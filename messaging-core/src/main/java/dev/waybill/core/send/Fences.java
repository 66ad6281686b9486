package dev.waybill.core.send;

import dev.waybill.core.runtime.Futures;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Shuts a key from the moment that a send on it fails until its publisher can know. Without this, the next send of a
 * pipelined loop would jump the gap unnoticed.
 */
final class Fences {
    private final ConcurrentMap<ByteBuffer, Fence> byKey = new ConcurrentHashMap<>();

    /** Shared by a key's failures until the first of them has been seen. */
    private static final class Fence {
        private final Queue<Future<?>> failures = new ConcurrentLinkedQueue<>();

        boolean isUp() {
            return failures.stream().noneMatch(Future::isDone);
        }
    }

    /** Shuts the key until this future, or that of another of its failures, is done. */
    void raise(byte[] key, CompletableFuture<?> outcome) {
        ByteBuffer name = ByteBuffer.wrap(key);
        Fence fence = byKey.compute(name, (same, existing) -> {
            Fence shared = existing != null ? existing : new Fence();
            shared.failures.add(outcome);
            return shared;
        });
        Futures.whenDone(outcome, (none, failure) -> byKey.remove(name, fence));
    }

    boolean isShut(byte @Nullable [] key) {
        Fence fence = key == null || byKey.isEmpty() ? null : byKey.get(ByteBuffer.wrap(key));
        return fence != null && fence.isUp();
    }
}
