package dev.waybill;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

record TopicValue<T>(
        String name,
        TypeToken<T> type,
        boolean isKeyed,
        Optional<Function<? super T, String>> keyFunction,
        int partitions,
        Optional<Codec<T>> codec,
        Optional<AsyncValidator<T>> validator,
        boolean isUnvalidated,
        boolean allowsNoSubscribers,
        Optional<Compression> compression)
        implements Topic<T> {
    private static final int DEFAULT_PARTITIONS = 8;
    private static final int MAX_PARTITIONS = 10_000;

    static <T> Topic<T> of(String name, TypeToken<T> type) {
        return new TopicValue<>(
                Rules.name("topic", name),
                requireNonNull(type, "type"),
                false,
                Optional.empty(),
                DEFAULT_PARTITIONS,
                Optional.empty(),
                Optional.empty(),
                false,
                false,
                Optional.empty());
    }

    @Override
    public Topic<T> keyedBy(Function<? super T, String> key) {
        return keyed(Optional.of(key));
    }

    @Override
    public Topic<T> keyed() {
        return keyed(Optional.empty());
    }

    private Topic<T> keyed(Optional<Function<? super T, String>> key) {
        return with(copy -> {
            copy.isKeyed = true;
            copy.keyFunction = key;
        });
    }

    @Override
    public Topic<T> partitions(int count) {
        return with(copy -> copy.partitions = Rules.between("partitions", count, 1, MAX_PARTITIONS));
    }

    @Override
    public Topic<T> codec(Codec<T> own) {
        return with(copy -> copy.codec = Optional.of(own));
    }

    @Override
    public Topic<T> validatedByAsync(AsyncValidator<? super T> added) {
        requireNonNull(added, "validator");
        AsyncValidator<T> all = validator.isEmpty()
                ? added::validate
                : payload -> validator.get().validate(payload).thenCompose(ok -> added.validate(payload));
        return validation(Optional.of(all), false);
    }

    @Override
    public Topic<T> unvalidated() {
        return validation(Optional.empty(), true);
    }

    private Topic<T> validation(Optional<AsyncValidator<T>> check, boolean off) {
        return with(copy -> {
            copy.validator = check;
            copy.isUnvalidated = off;
        });
    }

    @Override
    public Topic<T> allowingNoSubscribers() {
        return with(copy -> copy.allowsNoSubscribers = true);
    }

    @Override
    public Topic<T> compression(Compression value) {
        return with(copy -> copy.compression = Optional.of(value));
    }

    @Override
    public String toString() {
        return (isKeyed ? "keyed topic " : "topic ") + name + " of " + type;
    }

    private Topic<T> with(Consumer<Copy> change) {
        Copy copy = new Copy();
        change.accept(copy);
        return copy.value();
    }

    private final class Copy {
        boolean isKeyed = isKeyed();
        Optional<Function<? super T, String>> keyFunction = keyFunction();
        int partitions = partitions();
        Optional<Codec<T>> codec = codec();
        Optional<AsyncValidator<T>> validator = validator();
        boolean isUnvalidated = isUnvalidated();
        boolean allowsNoSubscribers = allowsNoSubscribers();
        Optional<Compression> compression = compression();

        Topic<T> value() {
            return new TopicValue<>(
                    name,
                    type,
                    isKeyed,
                    keyFunction,
                    partitions,
                    codec,
                    validator,
                    isUnvalidated,
                    allowsNoSubscribers,
                    compression);
        }
    }
}
