package dev.waybill.servicebus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.azure.core.credential.AccessToken;
import dev.waybill.BrokerAccessException;
import dev.waybill.ConfigurationException;
import dev.waybill.DeadLetters;
import dev.waybill.Endpoint;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.PublishException;
import dev.waybill.ReplyInboxUnavailableException;
import dev.waybill.RequestOptions;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.spi.Strikes;
import dev.waybill.testservers.servicebus.Right;
import java.io.IOException;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class RightsTest extends ServiceBusCase {
    private MessageBroker limited(Right first, Right... more) {
        return connect(server.url(first, more), builder -> builder.provision(false));
    }

    @Test
    void wrongKeyFailsOnConnectingAndIsNotRepeated() {
        String url = server.url().replaceFirst("SharedAccessKey=[^;]*", "SharedAccessKey=d3Jvbmc=");

        assertThatThrownBy(() -> connect(url, builder -> builder))
                .isInstanceOf(BrokerAccessException.class)
                .hasMessageContaining("credentials")
                .hasMessageNotContaining("d3Jvbmc");
        await("no connection is left", () -> server.connections() == 0);
    }

    @Test
    void tokenCredentialSignsIn() {
        AccessToken token = new AccessToken(
                server.bearerToken(Right.MANAGE),
                OffsetDateTime.now(java.time.ZoneOffset.UTC).plusHours(1));
        String url = server.url().replaceFirst("SharedAccessKey=[^;]*", "SharedAccessKey=dW51c2Vk");
        MessageBroker broker = connect(
                url, builder -> builder.customize(ServiceBusCustomizer.credential(request -> Mono.just(token))));
        List<Message<String>> received = listen(broker, PLAIN);

        broker.publish(PLAIN, "x");

        await("the message", () -> received.size() == 1);
    }

    @Test
    void sendAndListenAreEnoughForWhatWasDeclaredAhead() {
        connect().admin().declare(KEYED, "billing");
        List<String> declared = server.entities();
        MessageBroker broker = limited(Right.SEND, Right.LISTEN);
        AtomicBoolean mended = new AtomicBoolean();
        List<String> handled = new CopyOnWriteArrayList<>();
        broker.subscribe(KEYED, SubscribeOptions.group("billing").retry(RetryPolicy.attempts(1)), message -> {
            if (!mended.get()) {
                throw new IOException("Not yet.");
            }
            handled.add(message.payload());
        });

        broker.publishAll(KEYED, List.of("a:1", "a:2"));
        DeadLetters letters = broker.deadLetters(KEYED, "billing");
        await("the letters", () -> letters.count().orElseThrow() == 2);
        mended.set(true);

        assertThat(letters.replay()).isEqualTo(2);
        await("the replay", () -> handled.equals(List.of("a:1", "a:2")));
        assertThat(broker.health().isUp()).isTrue();
        assertThat(server.entities()).isEqualTo(declared);
    }

    @Test
    void strikesAreCountedWithListenAloneAndTheirQueueIsNotMadeWithoutProvisioning() {
        MessageBroker operator = connect();
        operator.admin().declare(PLAIN, "billing");
        Strikes listening = limited(Right.LISTEN).unwrap(Strikes.class).orElseThrow();
        listening.addStrike("suspect");
        assertThat(listening.strikes("suspect")).isEqualTo(1);

        admin(operator).deleteQueue("waybill.strikes");
        Strikes managing = limited(Right.MANAGE).unwrap(Strikes.class).orElseThrow();
        managing.addStrike("suspect");

        assertThat(managing.strikes("suspect")).isZero();
        assertThat(server.entities()).doesNotContain("waybill.strikes");
    }

    @Test
    void whatIsMissingIsNamedWithoutManagement() {
        connect().admin().declare(PLAIN);
        MessageBroker broker = limited(Right.SEND, Right.LISTEN);

        assertThatThrownBy(() -> broker.publish(Topic.text("absent"), "x"))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("absent");
        assertThatThrownBy(() -> listen(broker, PLAIN))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("billing");
        assertThatThrownBy(() -> connect(server.url(Right.SEND), builder -> builder)
                        .admin()
                        .declare(Topic.text("absent")))
                .isInstanceOf(BrokerAccessException.class)
                .hasMessageContainingAll("absent", "Manage");
    }

    @Test
    void wrongKeyingFailsAtStartWithoutManagement() {
        MessageBroker operator = connect();
        operator.admin().declare(KEYED, "billing");
        operator.admin().declare(Topic.text("plain"), "billing");
        MessageBroker broker = limited(Right.SEND, Right.LISTEN);

        for (Topic<String> wrong : List.of(PLAIN, Topic.text("plain").keyed())) {
            assertThatThrownBy(() -> listen(broker, wrong))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining(wrong.name());
        }
    }

    @Test
    void missingRightsAreNamed() {
        connect().admin().declare(PLAIN, "billing");

        assertThatThrownBy(() -> listen(limited(Right.SEND), PLAIN))
                .isInstanceOf(BrokerAccessException.class)
                .hasMessageContaining("the Listen right");
        assertThatThrownBy(() -> limited(Right.LISTEN).publish(PLAIN, "x"))
                .isInstanceOfSatisfying(
                        PublishException.class,
                        e -> assertThat(e.isOutcomeUnknown()).isFalse())
                .hasMessageContaining("the Send right");
    }

    @Test
    void requestWithoutManageNamesTheRightAndLeavesTheRestWorking() {
        MessageBroker operator = connect();
        Endpoint<String, String> echo = Endpoint.of("echo", String.class, String.class);
        operator.admin().declare(echo);
        operator.admin().declare(PLAIN, "billing");
        MessageBroker broker = limited(Right.SEND, Right.LISTEN);

        assertThatThrownBy(() -> broker.request(echo, "hi"))
                .isInstanceOf(ReplyInboxUnavailableException.class)
                .hasMessageContainingAll("Manage", "waybill.replies.");

        List<Message<String>> received = listen(broker, PLAIN);
        broker.publish(PLAIN, "x");
        await("the message", () -> received.size() == 1);
        broker.respond(echo, Message::payload);
        assertThat(operator.request(echo, "hi", RequestOptions.defaults().timeout(PATIENCE)))
                .isEqualTo("hi");
    }
}
