package dev.waybill.memory.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.waybill.BrokerClosedException;
import dev.waybill.Endpoint;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingObserver;
import dev.waybill.PermanentFailureException;
import dev.waybill.PublishAllException;
import dev.waybill.PublishException;
import dev.waybill.PublishOptions;
import dev.waybill.RequestOptions;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.memory.InMemoryBroker;
import dev.waybill.memory.transport.MemoryProvider;
import dev.waybill.memory.transport.Surroundings;
import dev.waybill.spi.Backlog;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Isolated;

@Timeout(60)
@Isolated // Reads the log from System.err.
class LifecycleTest {
    private static final Topic<String> NOTES = Topic.text("notes");

    private final String url = "memory://" + UUID.randomUUID();
    private final List<String> seen = new CopyOnWriteArrayList<>();
    private final PrintStream err = System.err;
    private final ByteArrayOutputStream log = new ByteArrayOutputStream();

    @BeforeEach
    void captureLog() {
        System.setErr(new PrintStream(log, true, UTF_8));
    }

    @AfterEach
    void restoreLog() {
        System.setErr(err);
    }

    @Test
    void privateBrokersAreApartAndANamedOneIsSharedInAnyLetterCase() {
        try (MessageBroker shop = MessageBroker.builder().url(url).name("shop").build();
                MessageBroker audit = MessageBroker.connect(url.toUpperCase(Locale.ROOT) + "?name=audit");
                MessageBroker apart = MessageBroker.connect("memory://")) {
            apart.publish(NOTES, "private");
            shop.publish(NOTES, "shared");
            audit.subscribe(
                    NOTES,
                    SubscribeOptions.group("g").concurrency(1),
                    message -> seen.add(message.payload() + " from "
                            + message.attribute("source").orElseThrow()));

            await().until(() -> !seen.isEmpty());
            assertThat(seen).containsExactly("shared from shop");
            assertThat(audit).hasToString("audit on memory");
        }
    }

    @Test
    void aCustomTransportIsUsedAndExcludesAUrl() {
        try (MessageBroker broker = MessageBroker.builder()
                .transport(MemoryProvider.open(Surroundings.REAL))
                .build()) {
            assertThat(broker.publish(NOTES, "note").position()).isPresent();
            assertThat(broker.unwrap(Backlog.class)).isPresent();
            assertThat(broker.unwrap(String.class)).isEmpty();
        }
        assertThatThrownBy(() -> MessageBroker.builder()
                        .transport(MemoryProvider.open(Surroundings.REAL))
                        .url(url)
                        .build())
                .hasMessageContaining("both a URL and a transport");
    }

    @Test
    void aSlowHandlerIsLoggedOnceAfterThirtySeconds() {
        try (InMemoryBroker broker = InMemoryBroker.create()) {
            Endpoint<String, String> silent = Endpoint.of("silent", String.class, String.class);
            broker.subscribe(
                    NOTES,
                    SubscribeOptions.group("g").retry(RetryPolicy.attempts(1)),
                    message -> broker.request(
                            silent, "?", RequestOptions.defaults().timeout(Duration.ofMinutes(5))));
            broker.publish(NOTES, "note", PublishOptions.defaults().id("n\n1"));

            broker.advance(Duration.ofSeconds(29));
            assertThat(log.toString(UTF_8)).doesNotContain("still running");
            broker.advance(Duration.ofMinutes(10));

            assertThat(log.toString(UTF_8))
                    .containsOnlyOnce(
                            "The handler of message \"n\\u000a1\" on notes for g is still running after 30 s.");
        }
    }

    @Test
    void aFloodOfFailuresKeepsTheLogShortAndTheObserverWhole() {
        AtomicInteger heard = new AtomicInteger();
        MessagingObserver throwing = new MessagingObserver() {
            @Override
            public void onDeadLetter(Message<?> message, Throwable error) {
                throw new StackOverflowError();
            }
        };
        MessagingObserver counting = new MessagingObserver() {
            @Override
            public void onDeadLetter(Message<?> message, Throwable error) {
                heard.incrementAndGet();
            }
        };
        try (InMemoryBroker broker =
                InMemoryBroker.create(builder -> builder.observer(throwing).observer(counting))) {
            broker.subscribe(NOTES, "g", message -> {
                throw new PermanentFailureException("bad\r\n[main] ERROR forged");
            });
            broker.publishAll(NOTES, Collections.nCopies(2_000, "note"));
            broker.drain();

            assertThat(heard).hasValue(2_000);
            assertThat(broker.deadLetters(NOTES, "g").count()).hasValue(2_000);
            assertThat(log.toString(UTF_8).lines().filter(line -> line.contains(" WARN ")))
                    .hasSizeBetween(2, 200);
            assertThat(log.toString(UTF_8).lines()).noneMatch(line -> line.startsWith("[main] ERROR forged"));
        }
    }

    @Test
    void aHandlerMayCloseItsBrokerAndIsStillSettled() throws Exception {
        MessageBroker broker = MessageBroker.connect(url);
        broker.publish(NOTES, "last");
        broker.subscribe(NOTES, "g", message -> broker.close());
        broker.awaitClosed();

        assertThatThrownBy(() -> broker.publish(NOTES, "late")).isInstanceOf(BrokerClosedException.class);
        assertThatThrownBy(() -> broker.subscribe(NOTES, "g", message -> {})).isInstanceOf(BrokerClosedException.class);
        try (MessageBroker next = MessageBroker.connect(url)) {
            next.publish(NOTES, "next");
            next.subscribe(NOTES, SubscribeOptions.group("g").concurrency(1), message -> seen.add(message.payload()));
            await().until(() -> !seen.isEmpty());
            assertThat(seen).containsExactly("next");
        }
    }

    @Test
    void closingLeavesNoThreadBehind() {
        Supplier<List<String>> threads = () -> Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("waybill-tidy-"))
                .toList();
        try (MessageBroker broker = MessageBroker.connect("memory://?name=tidy")) {
            Endpoint<String, String> echo = Endpoint.of("echo", String.class, String.class);
            broker.respond(echo, Message::payload);
            broker.closeOnShutdown();
            assertThat(broker.requestAsync(echo, "hi").join()).isEqualTo("hi");
            assertThat(threads.get()).isNotEmpty();
        }

        await().untilAsserted(() -> assertThat(threads.get()).isEmpty());
    }

    @Test
    void aFullMemoryBrokerRefusesUntilItsGroupHasCaughtUp() {
        try (MessageBroker broker = MessageBroker.connect("memory://?capacity=64KiB")) {
            String note = "x".repeat(1_000);
            PublishAllException full = catchThrowableOfType(
                    PublishAllException.class, () -> broker.publishAll(NOTES, Collections.nCopies(100, note)));
            assertThat(full).hasMessageContaining("memory broker is full", "capacity");

            broker.subscribe(NOTES, "g", message -> seen.add(message.id()));
            await().until(() -> seen.size() == full.stored().size());

            await().ignoreExceptionsInstanceOf(PublishException.class).until(() -> broker.publish(NOTES, note) != null);
        }
    }

    @Test
    void aMistypedSchemeIsNotBlamedOnAModuleThatIsPresent() {
        assertThatThrownBy(() -> MessageBroker.connect("memory+tls://"))
                .hasMessageContaining("The modules present serve: memory.");
        assertThatThrownBy(() -> MessageBroker.connect("nats+tls://")).hasMessageContaining("dev.waybill:broker-nats");
    }
}
