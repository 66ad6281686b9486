package dev.waybill.core.feature.deadletter;

import dev.waybill.ConfigurationException;
import dev.waybill.DeadLetter;
import dev.waybill.DeadLetters;
import dev.waybill.MessagingNotSupportedException;
import dev.waybill.core.handle.Services;
import dev.waybill.core.runtime.Failures;
import dev.waybill.core.topology.Faults;
import dev.waybill.core.wire.DeadLetterFormat;
import dev.waybill.core.wire.Envelope;
import dev.waybill.spi.Backlog;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import java.util.function.Predicate;

/** One group's dead letters. A group that never had any has no topic for them, which counts as empty. */
final class GroupDeadLetters implements DeadLetters {
    private final Services services;
    private final Envelope.Source source;
    private final Destination letters;
    private final Lock sifting;

    GroupDeadLetters(Services services, Envelope.Source source, Destination letters, Lock sifting) {
        this.services = services;
        this.source = source;
        this.letters = letters;
        this.sifting = sifting;
    }

    @Override
    public OptionalLong count() {
        return services.transport().unwrap(Backlog.class).isPresent() ? OptionalLong.of(size()) : OptionalLong.empty();
    }

    @Override
    public List<DeadLetter> peek(int max) {
        if (max < 0) {
            throw new ConfigurationException("Cannot peek at " + max + " dead letters. Ask for 0 or more.");
        }
        return look(backlog -> backlog.peek(letters, letters.name(), max), List.<Delivery>of()).stream()
                .map(delivery -> DeadLetterFormat.read(new Envelope(source, delivery)))
                .toList();
    }

    @Override
    public long replay(Predicate<? super DeadLetter> filter) {
        String group = source.group().orElseThrow();
        Destination replays = services.names().redeliveries(source.topic().name(), group);
        return sift(filter, letter -> services.forwarder().send(replays, DeadLetterFormat.replay(letter)));
    }

    @Override
    public long discard(Predicate<? super DeadLetter> filter) {
        return sift(filter, letter -> CompletableFuture.completedFuture(letter));
    }

    private long sift(Predicate<? super DeadLetter> filter, Function<Envelope, CompletableFuture<?>> action) {
        try {
            sifting.lockInterruptibly();
            try {
                return new Sifting(services, source, letters, this::size).run(filter, action);
            } finally {
                sifting.unlock();
            }
        } catch (TransportException e) {
            throw Faults.translate(e);
        } catch (InterruptedException e) {
            throw Failures.interrupted("going through dead letters", e);
        }
    }

    private long size() {
        return look(backlog -> backlog.count(letters, letters.name()), 0L);
    }

    private <V> V look(Function<Backlog, V> question, V ifAbsent) {
        services.forwarder().checkOpen();
        Transport transport = services.transport();
        Backlog backlog = transport
                .unwrap(Backlog.class)
                .orElseThrow(
                        () -> new MessagingNotSupportedException(transport.brokerName(), "look through dead letters"));
        try {
            return question.apply(backlog);
        } catch (TransportException e) {
            if (e.fault() == TransportException.Fault.MISSING) {
                return ifAbsent;
            }
            throw Faults.translate(e);
        }
    }
}
