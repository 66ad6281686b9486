package dev.waybill.core.feature.deadletter;

import dev.waybill.ConfigurationException;
import dev.waybill.DeadLetter;
import dev.waybill.DeadLetters;
import dev.waybill.MessagingNotSupportedException;
import dev.waybill.Topic;
import dev.waybill.core.handle.Services;
import dev.waybill.core.runtime.Failures;
import dev.waybill.core.topology.Faults;
import dev.waybill.core.wire.DeadLetterFormat;
import dev.waybill.core.wire.Envelope;
import dev.waybill.spi.Backlog;
import dev.waybill.spi.Destination;
import dev.waybill.spi.TransportException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** One group's dead letters. A group that never had any has no topic for them, which counts as empty. */
final class GroupDeadLetters implements DeadLetters {
    private final Services services;
    private final Topic<byte[]> topic;
    private final String group;
    private final Destination letters;
    private final Lock sifting;

    GroupDeadLetters(Services services, Topic<byte[]> topic, String group, Destination letters, Lock sifting) {
        this.services = services;
        this.topic = topic;
        this.group = group;
        this.letters = letters;
        this.sifting = sifting;
    }

    @Override
    public OptionalLong count() {
        return backlog().map(backlog -> OptionalLong.of(size(backlog))).orElseGet(OptionalLong::empty);
    }

    @Override
    public List<DeadLetter> peek(int max) {
        if (max < 0) {
            throw new ConfigurationException("Cannot peek at " + max + " dead letters. Ask for 0 or more.");
        }
        Backlog backlog = backlog()
                .orElseThrow(() -> new MessagingNotSupportedException(
                        services.transport().brokerName(), "show dead letters without taking them"));
        Envelope.Source source = source();
        return unlessMissing(() -> backlog.peek(letters, letters.name(), max)).orElse(List.of()).stream()
                .map(delivery -> DeadLetterFormat.read(new Envelope(source, delivery)))
                .toList();
    }

    @Override
    public long replay(Predicate<? super DeadLetter> filter) {
        Destination replays = services.names().redeliveries(topic.name(), group);
        return sift(filter, letter -> services.forwarder().send(replays, DeadLetterFormat.replay(letter)));
    }

    @Override
    public long discard(Predicate<? super DeadLetter> filter) {
        return sift(filter, CompletableFuture::completedFuture);
    }

    private long sift(Predicate<? super DeadLetter> filter, Function<Envelope, CompletableFuture<?>> action) {
        if (unlessMissing(() -> services.transport().declare(letters, false)).isEmpty()) {
            return 0;
        }
        try {
            sifting.lockInterruptibly();
            try {
                Snapshot snapshot = backlog()
                        .map(backlog -> Snapshot.counted(() -> size(backlog)))
                        .orElseGet(() -> Snapshot.until(services.now()));
                return new Sifting(services, source(), letters, snapshot).run(filter, action);
            } finally {
                sifting.unlock();
            }
        } catch (TransportException e) {
            throw Faults.translate(e);
        } catch (InterruptedException e) {
            throw Failures.interrupted("going through dead letters", e);
        }
    }

    /** Describes the topic as the broker has it, so that a letter can be forwarded to it again. */
    private Envelope.Source source() {
        services.forwarder().checkOpen();
        Topic<?> recorded =
                Faults.translating(() -> services.topology().asRecorded(topic)).orElse(topic);
        return services.codecs().source(recorded, Optional.of(group));
    }

    private Optional<Backlog> backlog() {
        return services.transport().unwrap(Backlog.class);
    }

    private long size(Backlog backlog) {
        return unlessMissing(() -> backlog.count(letters, letters.name())).orElse(0L);
    }

    private <V> Optional<V> unlessMissing(Supplier<V> question) {
        services.forwarder().checkOpen();
        return Faults.translating(() -> Faults.unlessMissing(question));
    }
}
