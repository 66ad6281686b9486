package dev.waybill.memory.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.waybill.BrokerClosedException;
import dev.waybill.EgressBehavior;
import dev.waybill.InvalidMessageException;
import dev.waybill.PublishAllException;
import dev.waybill.PublishException;
import dev.waybill.Receipt;
import dev.waybill.Topic;
import dev.waybill.memory.InMemoryBroker;
import dev.waybill.memory.InMemoryBrokerExtension;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

@Timeout(60)
@ExtendWith(InMemoryBrokerExtension.class)
class ValidationTest {
    record Order(String id, long cents) {}

    record Draft(String id, long cents, String note) {}

    private static final Topic<Order> PLAIN = Topic.of("orders", Order.class);
    private static final Topic<Order> CHECKED = PLAIN.validatedBy(order -> {
        if (order.cents() < 0) {
            throw new IllegalArgumentException("cents is negative");
        }
    });
    private static final Order GOOD = new Order("o-1", 5);
    private static final Order BAD = new Order("o-2", -5);

    private final List<Object> handled = new CopyOnWriteArrayList<>();

    @Test
    void everyWayOfPublishingIsValidated(InMemoryBroker broker) {
        assertThatThrownBy(() -> broker.publish(CHECKED, BAD))
                .isInstanceOf(InvalidMessageException.class)
                .hasMessageContaining("orders", "cents is negative");
        assertThatThrownBy(() -> broker.encode(CHECKED, BAD)).isInstanceOf(InvalidMessageException.class);
        assertThatThrownBy(() -> broker.publishAsync(CHECKED, BAD).join())
                .hasCauseInstanceOf(InvalidMessageException.class);
        PublishAllException partly = catchThrowableOfType(
                PublishAllException.class, () -> broker.publishAll(CHECKED, List.of(GOOD, BAD, GOOD)));

        assertThat(partly.stored()).containsOnlyKeys(0);
        assertThat(partly.failed()).containsOnlyKeys(1);
        assertThat(broker.published(PLAIN)).containsExactly(GOOD);
    }

    @Test
    void aBoundNameIsValidatedThroughOtherDescriptorsUnlessSwitchedOff(InMemoryBroker broker) {
        broker.publish(PLAIN, BAD);
        broker.admin().declare(CHECKED);

        assertThatThrownBy(() -> broker.publish(PLAIN, BAD)).hasMessageContaining("cents is negative");
        assertThatThrownBy(() -> broker.publish(Topic.of("orders", Draft.class), new Draft("o-2", -5, "")))
                .hasMessageContaining("cents is negative");
        assertThatThrownBy(() -> broker.publish(Topic.text("orders"), "junk"))
                .isInstanceOf(InvalidMessageException.class)
                .hasMessageContaining("unvalidated()");
        broker.publish(Topic.text("orders"), "{\"id\":\"o-1\",\"cents\":5}");
        broker.publish(CHECKED.unvalidated(), BAD);

        assertThat(broker.published(PLAIN)).containsExactly(BAD, GOOD, BAD);
    }

    @Test
    void anInvalidMessageIsDeadLetteredAtOnceWithoutReachingTheHandler(InMemoryBroker broker) {
        broker.subscribe(CHECKED, "g", message -> handled.add(message.payload()));
        broker.publishAll(PLAIN.unvalidated(), List.of(BAD, GOOD));
        broker.drain();

        assertThat(handled).containsExactly(GOOD);
        assertThat(broker.deadLetters(PLAIN, "g").peek(5)).singleElement().satisfies(letter -> {
            assertThat(letter.attempts()).isEqualTo(1);
            assertThat(letter.reason()).contains("cents is negative");
        });
    }

    @Test
    void aValidatorThatCannotReachItsServiceIsRetried(InMemoryBroker broker) {
        AtomicInteger calls = new AtomicInteger();
        Topic<Order> remote = PLAIN.validatedByAsync(order -> CompletableFuture.runAsync(() -> {
            if (calls.incrementAndGet() == 1) {
                throw new UncheckedIOException(new IOException("registry down"));
            }
        }));
        broker.subscribe(remote, "g", message -> handled.add(message.attempt()));
        broker.publish(PLAIN.unvalidated(), GOOD);
        broker.drain();
        broker.advance(Duration.ofSeconds(1));

        assertThat(handled).containsExactly(2);
    }

    @Test
    void lateVerdictsKeepEachKeysOrderAndARefusalTakesThoseBehindItAlong(InMemoryBroker broker) {
        Random random = new Random(11);
        for (int round = 0; round < 50; round++) {
            List<CompletableFuture<Void>> verdicts =
                    Stream.generate(CompletableFuture<Void>::new).limit(12).toList();
            Topic<Integer> numbers = Topic.of("numbers-" + round, Integer.class)
                    .keyedBy(number -> "k" + number % 2)
                    .validatedByAsync(verdicts::get);
            List<CompletableFuture<Receipt>> sends = IntStream.range(0, 12)
                    .mapToObj(number -> broker.publishAsync(numbers, number))
                    .toList();
            List<Integer> order = IntStream.range(0, 12).boxed().collect(Collectors.toCollection(ArrayList::new));
            Collections.shuffle(order, random);
            for (int number : order) {
                if (number == 5) {
                    verdicts.get(number).completeExceptionally(new IllegalArgumentException("five"));
                } else {
                    verdicts.get(number).complete(null);
                }
            }
            broker.drain();

            assertThat(broker.published(numbers).stream().filter(number -> number % 2 == 0))
                    .containsExactly(0, 2, 4, 6, 8, 10);
            assertThat(broker.published(numbers).stream().filter(number -> number % 2 == 1))
                    .containsExactly(1, 3);
            assertThatThrownBy(sends.get(5)::join).hasCauseInstanceOf(InvalidMessageException.class);
            assertThatThrownBy(sends.get(11)::join).hasCauseInstanceOf(PublishException.class);
        }
    }

    @Test
    void aVerdictThatNeverComesFailsThePublishInTime(InMemoryBroker broker) {
        CompletableFuture<Receipt> send =
                broker.publishAsync(PLAIN.validatedByAsync(order -> new CompletableFuture<>()), GOOD);

        broker.advance(Duration.ofSeconds(30));

        assertThatThrownBy(() -> send.getNow(null)).hasMessageContaining("no verdict within 30 s");
    }

    @Test
    void validatorsAddUpInOrder(InMemoryBroker broker) {
        Topic<Order> twice = CHECKED.validatedBy(handled::add);

        broker.publish(twice, GOOD);
        assertThatThrownBy(() -> broker.publish(twice, BAD)).isInstanceOf(InvalidMessageException.class);

        assertThat(handled).containsExactly(GOOD);
    }

    @Test
    void closingFailsAPublishThatStillAwaitsItsVerdict(InMemoryBroker broker) {
        CompletableFuture<Receipt> send =
                broker.publishAsync(PLAIN.validatedByAsync(order -> new CompletableFuture<>()), GOOD);

        broker.close();

        assertThatThrownBy(send::join).hasCauseInstanceOf(BrokerClosedException.class);
    }

    @Test
    void anErrorAfterALateVerdictFailsThePublish() {
        CompletableFuture<Void> verdict = new CompletableFuture<>();
        EgressBehavior broken = (message, chain) -> {
            throw new NoClassDefFoundError("Tracer");
        };
        try (InMemoryBroker broker = InMemoryBroker.create(builder -> builder.egress(broken))) {
            CompletableFuture<Receipt> send = broker.publishAsync(PLAIN.validatedByAsync(order -> verdict), GOOD);
            verdict.complete(null);

            assertThatThrownBy(send::join).hasCauseInstanceOf(NoClassDefFoundError.class);
        }
    }
}
