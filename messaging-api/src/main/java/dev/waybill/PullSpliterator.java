package dev.waybill;

import java.util.Spliterator;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Never splits, since reading ahead for other threads would settle what they have not handled. */
record PullSpliterator<M>(Pull<M> pull) implements Spliterator<M> {
    @Override
    public boolean tryAdvance(Consumer<? super M> action) {
        if (!pull.hasNext()) {
            return false;
        }
        action.accept(pull.next());
        if (!pull.settlesExplicitly()) {
            pull.settle();
        }
        return true;
    }

    @Override
    public @Nullable Spliterator<M> trySplit() {
        return null;
    }

    @Override
    public long estimateSize() {
        return Long.MAX_VALUE;
    }

    @Override
    public int characteristics() {
        return ORDERED | NONNULL;
    }
}
