package dev.waybill.testservers.servicebus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.azure.core.amqp.AmqpRetryMode;
import com.azure.core.amqp.AmqpRetryOptions;
import com.azure.core.amqp.exception.AmqpErrorCondition;
import com.azure.core.amqp.exception.AmqpException;
import com.azure.core.exception.HttpResponseException;
import com.azure.core.http.policy.FixedDelayOptions;
import com.azure.core.http.policy.RetryOptions;
import com.azure.core.util.Configuration;
import com.azure.core.util.UrlBuilder;
import com.azure.messaging.servicebus.ServiceBusClientBuilder;
import com.azure.messaging.servicebus.ServiceBusMessage;
import com.azure.messaging.servicebus.ServiceBusReceivedMessage;
import com.azure.messaging.servicebus.ServiceBusReceiverClient;
import com.azure.messaging.servicebus.ServiceBusSenderClient;
import com.azure.messaging.servicebus.ServiceBusSessionReceiverClient;
import com.azure.messaging.servicebus.administration.ServiceBusAdministrationClient;
import com.azure.messaging.servicebus.administration.ServiceBusAdministrationClientBuilder;
import dev.waybill.testservers.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** A fresh server for each test, and the real SDK's clients for it. They do not retry, so that each refusal shows. */
@Timeout(60)
abstract class StandInCase {
    static final Duration PATIENCE = Duration.ofSeconds(20);

    final ServiceBusServer server = ServiceBusServer.start();
    final ServiceBusAdministrationClient admin = admin(server.url());

    private final Deque<AutoCloseable> clients = new ArrayDeque<>();

    @AfterEach
    void closeAll() throws Exception {
        try (server) {
            for (AutoCloseable client : clients) {
                client.close();
            }
        }
    }

    <T extends AutoCloseable> T closing(T client) {
        clients.push(client);
        return client;
    }

    ServiceBusAdministrationClient admin(String url) {
        return adminBuilder().connectionString(url).buildClient();
    }

    ServiceBusAdministrationClientBuilder adminBuilder() {
        return new ServiceBusAdministrationClientBuilder()
                .configuration(Configuration.NONE)
                .retryOptions(new RetryOptions(new FixedDelayOptions(0, Duration.ZERO)))
                .addPolicy((call, next) -> {
                    UrlBuilder url = UrlBuilder.parse(call.getHttpRequest().getUrl());
                    call.getHttpRequest()
                            .setUrl(url.setScheme("http")
                                    .setHost(Ports.HOST)
                                    .setPort(server.port())
                                    .toString());
                    return next.process();
                });
    }

    static AmqpRetryOptions retries(int count) {
        return new AmqpRetryOptions()
                .setMaxRetries(count)
                .setMode(AmqpRetryMode.FIXED)
                .setDelay(Duration.ofMillis(20))
                .setTryTimeout(PATIENCE);
    }

    /** The clients of one builder share a connection. */
    static ServiceBusClientBuilder connect(String url) {
        return new ServiceBusClientBuilder().connectionString(url).retryOptions(retries(0));
    }

    ServiceBusClientBuilder connect() {
        return connect(server.url());
    }

    ServiceBusSenderClient sender(String queueOrTopic) {
        return sender(connect(), queueOrTopic);
    }

    ServiceBusSenderClient sender(ServiceBusClientBuilder builder, String queueOrTopic) {
        return closing(builder.sender().queueName(queueOrTopic).buildClient());
    }

    ServiceBusReceiverClient receiver(String path) {
        return receiver(connect(), path);
    }

    ServiceBusReceiverClient receiver(ServiceBusClientBuilder builder, String path) {
        return closing(builder.receiver()
                .queueName(path)
                .maxAutoLockRenewDuration(Duration.ZERO)
                .buildClient());
    }

    ServiceBusReceiverClient deadLetters(String path) {
        return receiver(path + "/$deadletterqueue");
    }

    ServiceBusSessionReceiverClient sessions(String path) {
        return closing(connect()
                .sessionReceiver()
                .queueName(path)
                .maxAutoLockRenewDuration(Duration.ZERO)
                .buildClient());
    }

    void send(String queueOrTopic, String... bodies) {
        sender(queueOrTopic)
                .sendMessages(Arrays.stream(bodies).map(ServiceBusMessage::new).toList());
    }

    static OffsetDateTime inAnHour() {
        return OffsetDateTime.now(ZoneOffset.UTC).plusHours(1);
    }

    Socket openSocket() throws IOException {
        return new Socket(InetAddress.getLoopbackAddress(), server.port());
    }

    EntityView view(String path) {
        return server.entity(path).orElseThrow();
    }

    static List<ServiceBusReceivedMessage> take(ServiceBusReceiverClient receiver, int count) {
        List<ServiceBusReceivedMessage> messages =
                receiver.receiveMessages(count, PATIENCE).stream().toList();
        assertThat(messages).hasSize(count);
        return messages;
    }

    static ServiceBusReceivedMessage take(ServiceBusReceiverClient receiver) {
        return take(receiver, 1).get(0);
    }

    static List<String> bodies(Iterable<ServiceBusReceivedMessage> messages) {
        List<String> bodies = new ArrayList<>();
        messages.forEach(message -> bodies.add(message.getBody().toString()));
        return bodies;
    }

    List<String> peek(String path) {
        return bodies(receiver(path).peekMessages(100));
    }

    static void assertRefused(AmqpErrorCondition condition, String words, ThrowingCallable call) {
        AmqpException refusal = causeOf(call, AmqpException.class);
        assertThat(refusal).hasMessageContaining(words);
        assertThat(refusal.getErrorCondition()).isEqualTo(condition);
    }

    /** The innermost exception of a type among what the call throws. */
    private static <T extends Throwable> T causeOf(ThrowingCallable call, Class<T> type) {
        Throwable thrown = catchThrowable(call);
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .filter(type::isInstance)
                .map(type::cast)
                .reduce((outer, inner) -> inner)
                .orElseThrow(
                        () -> new AssertionError("Expected " + type.getSimpleName() + ", but got " + thrown, thrown));
    }

    /** The SDK makes this exception of "not allowed" and "not implemented". */
    static void assertNotAllowed(String words, ThrowingCallable call) {
        assertThat(causeOf(call, UnsupportedOperationException.class)).hasMessageContaining(words);
    }

    static void assertRefused(int status, String words, ThrowingCallable call) {
        assertThatThrownBy(call)
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        HttpResponseException.class,
                        e -> assertThat(e.getResponse().getStatusCode()).isEqualTo(status));
    }
}
