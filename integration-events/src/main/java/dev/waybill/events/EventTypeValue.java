package dev.waybill.events;

import static dev.waybill.spi.Text.printable;
import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.waybill.Codec;
import dev.waybill.CodecFactory;
import dev.waybill.Compression;
import dev.waybill.ConfigurationException;
import dev.waybill.Topic;
import dev.waybill.TypeToken;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;

record EventTypeValue<T>(String name, int version, Topic<T> topic, Envelope<T> envelope, Reading<T> reading)
        implements EventType<T> {

    private static final Pattern NAME = Pattern.compile("\\P{Z}{1,255}");

    static <T> EventType<T> of(String name, int version, Topic<T> topic) {
        if (!NAME.matcher(name).matches() || !printable(name).equals(name)) {
            throw new ConfigurationException("The event name " + quote(name)
                    + " is not allowed. Use 1 to 255 characters, with no spaces or control characters.");
        }
        if (version < 1) {
            throw new ConfigurationException("Versions count from 1, but %s has %d.".formatted(name, version));
        }
        return new EventTypeValue<>(name, version, topic, Envelope.of(name, version), Reading.plain());
    }

    static <T> EventTypeValue<T> of(EventType<T> type) {
        return (EventTypeValue<T>) requireNonNull(type, "type");
    }

    @Override
    public EventType<T> keyedBy(Function<? super T, String> key) {
        return with(topic.keyedBy(key));
    }

    @Override
    public EventType<T> keyed() {
        return with(topic.keyed());
    }

    @Override
    public EventType<T> partitions(int count) {
        return with(topic.partitions(count));
    }

    @Override
    public EventType<T> allowingNoSubscribers() {
        return with(topic.allowingNoSubscribers());
    }

    @Override
    public EventType<T> compression(Compression compression) {
        return with(topic.compression(compression));
    }

    @Override
    public EventType<T> codec(Codec<T> codec) {
        return with(topic.codec(codec));
    }

    @Override
    public EventType<T> codec(CodecFactory codecs) {
        return with(topic.codec(codecs)).with(reading.withCodecs(codecs));
    }

    @Override
    public EventType<T> aggregate(Function<? super T, String> id) {
        return with(new Envelope<>(envelope.fixed(), requireNonNull(id, "id"), null));
    }

    @Override
    public EventType<T> aggregate(Function<? super T, String> id, ToLongFunction<? super T> version) {
        return with(new Envelope<>(envelope.fixed(), requireNonNull(id, "id"), requireNonNull(version, "version")));
    }

    @Override
    public <O> EventType<T> upcasting(int from, TypeToken<O> type, Step<? super O, ?> toNext) {
        if (from < 1 || from >= version) {
            throw new ConfigurationException(
                    "%s cannot upcast from v%d. Name an earlier version, counting from 1.".formatted(this, from));
        }
        if (reading.upcasters().containsKey(from)) {
            throw new ConfigurationException("%s has two upcasters from v%d. Keep one.".formatted(this, from));
        }
        return with(reading.withUpcaster(
                from, new Reading.Upcaster<>(requireNonNull(type, "type"), requireNonNull(toNext, "toNext"))));
    }

    @Override
    public EventType<T> parsedBy(Step<? super T, ? extends T> parse) {
        return with(reading.withParser(requireNonNull(parse, "parse")));
    }

    @Override
    public EventType<T> adoptingUntyped(int asVersion) {
        if (asVersion < 1 || asVersion > version) {
            throw new ConfigurationException("%s cannot adopt untyped messages as v%d. Name a version from 1 to %d."
                    .formatted(this, asVersion, version));
        }
        return with(reading.adopting(asVersion));
    }

    /**
     * The oldest version that can be read.
     *
     * @throws ConfigurationException if a version between that and the current one has no upcaster
     */
    int oldestVersion() {
        int oldest =
                reading.upcasters().keySet().stream().reduce(reading.adopted().orElse(version), Math::min);
        for (int from = oldest; from < version; from++) {
            if (!reading.upcasters().containsKey(from)) {
                throw new ConfigurationException(
                        "%s reads v%d, but has no upcaster from v%d to v%d. Add upcasting(%d, ...)."
                                .formatted(this, oldest, from, from + 1, from));
            }
        }
        return oldest;
    }

    @Override
    public String toString() {
        return name + " v" + version;
    }

    private EventTypeValue<T> with(Topic<T> other) {
        return new EventTypeValue<>(name, version, other, envelope, reading);
    }

    private EventTypeValue<T> with(Envelope<T> other) {
        return new EventTypeValue<>(name, version, topic, other, reading);
    }

    private EventTypeValue<T> with(Reading<T> other) {
        return new EventTypeValue<>(name, version, topic, envelope, other);
    }
}
