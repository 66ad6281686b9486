package dev.waybill.events;

import dev.waybill.CodecFactory;
import dev.waybill.TypeToken;
import dev.waybill.events.EventType.Step;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * The part of a contract that only consumers use.
 *
 * @param upcasters by the version that each takes
 * @param codecs for the older versions
 * @param parsers in the order that they run
 * @param adopted the version that untyped messages are read as
 */
record Reading<T>(
        Map<Integer, Upcaster<?>> upcasters,
        Optional<CodecFactory> codecs,
        List<Step<? super T, ? extends T>> parsers,
        OptionalInt adopted) {

    static <T> Reading<T> plain() {
        return new Reading<>(Map.of(), Optional.empty(), List.of(), OptionalInt.empty());
    }

    Reading<T> withUpcaster(int from, Upcaster<?> upcaster) {
        Map<Integer, Upcaster<?>> all = new HashMap<>(upcasters);
        all.put(from, upcaster);
        return new Reading<>(all, codecs, parsers, adopted);
    }

    Reading<T> withCodecs(CodecFactory factory) {
        return new Reading<>(upcasters, Optional.of(factory), parsers, adopted);
    }

    Reading<T> withParser(Step<? super T, ? extends T> parser) {
        Stream<Step<? super T, ? extends T>> all = Stream.concat(parsers.stream(), Stream.of(parser));
        return new Reading<>(upcasters, codecs, all.toList(), adopted);
    }

    Reading<T> adopting(int version) {
        return new Reading<>(upcasters, codecs, parsers, OptionalInt.of(version));
    }

    record Upcaster<O>(TypeToken<O> type, Step<? super O, ?> toNext) {

        @SuppressWarnings("unchecked") // The caller has checked the payload's class.
        Object apply(Object payload) throws Exception {
            return toNext.apply((O) payload);
        }
    }
}
