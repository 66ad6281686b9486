package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.SocketConfigurators;
import dev.waybill.BrokerAccessException;
import dev.waybill.BrokerUnavailableException;
import dev.waybill.ConfigurationException;
import dev.waybill.MessageBroker;
import dev.waybill.PermanentFailureException;
import dev.waybill.PublishException;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.spi.Causes;
import dev.waybill.testservers.Ports;
import dev.waybill.testservers.RabbitServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectingTest {
    private final Fixture rabbit = new Fixture();
    private final RabbitServer server = rabbit.server();
    private final String plainHost = Ports.HOST + ":" + server.port(0);
    private final String secureHost = Ports.HOST + ":" + server.securePort();
    private final Topic<String> topic = Topic.text(rabbit.name);

    @AfterEach
    void close() throws Exception {
        rabbit.close();
    }

    private MessageBroker connect(String url) {
        return rabbit.connect(MessageBroker.builder().url(url));
    }

    private void assertWorks(MessageBroker broker) {
        Seen seen = new Seen();
        broker.subscribe(topic, "billing", seen);
        broker.publish(topic, "hello");
        assertThat(seen.await(1)).containsExactly("hello");
    }

    @Test
    void tlsWithTheRightAuthorityAndName() {
        assertWorks(connect("AMQPS://guest:guest@" + secureHost + "/%2F?caFile=" + server.caFile()));
    }

    @Test
    void tlsRefusesAnUnknownAuthorityAndAnotherName() {
        for (String url : List.of(
                "amqps://" + secureHost, "amqps://localhost:" + server.securePort() + "?caFile=" + server.caFile())) {
            assertThatThrownBy(() -> connect(url))
                    .isInstanceOf(BrokerAccessException.class)
                    .hasMessageContainingAll("TLS", "caFile");
        }
    }

    @Test
    void customizerCannotTurnOffTheCheckOfTheHostName() {
        RabbitCustomizer lax = factory -> factory.setSocketConfigurator(SocketConfigurators.DEFAULT);
        String url = "amqps://localhost:" + server.securePort() + "?caFile=" + server.caFile();

        assertThatThrownBy(() -> rabbit.connect(MessageBroker.builder().url(url).customize(lax)))
                .isInstanceOf(BrokerAccessException.class);
    }

    @Test
    void wrongPasswordOrVirtualHostIsNamedAndNoSecretIsShown() {
        assertThatThrownBy(() -> connect("amqp://guest:s3cret@" + plainHost))
                .isInstanceOf(BrokerAccessException.class)
                .hasMessageContaining("password")
                .satisfies(e -> assertThat(Causes.of(e))
                        .noneMatch(cause -> cause.toString().contains("s3cret")));
        assertThatThrownBy(() -> connect("amqp://" + plainHost + "/nowhere"))
                .isInstanceOf(BrokerAccessException.class)
                .hasMessageContaining("nowhere");
    }

    /** The rights are those that the manual lists. */
    @Test
    void userWithFewRightsPublishesAndSubscribesToWhatWasDeclaredAhead() {
        String own = "^waybill\\.(creating|members|claim|strikes|broadcasts?|replies)\\.";
        server.control("add_user", rabbit.name, "p@ss/word");
        server.control(
                "set_permissions",
                rabbit.name,
                own,
                own + "|^amq\\.default$|^" + rabbit.name + "$",
                "^waybill\\.|^" + rabbit.name + "$");
        Topic<String> keyed = topic.keyedBy(text -> "k").partitions(2);
        Topic<String> forbidden = Topic.text("other-" + rabbit.name);
        rabbit.connect().admin().declare(keyed, "billing");
        rabbit.connect().admin().declare(forbidden, "billing");
        String url = "amqp://" + rabbit.name + ":p%40ss%2Fword@" + plainHost;
        MessageBroker broker = connect(url + "?provision=false");
        Seen seen = new Seen();

        broker.subscribe(keyed, SubscribeOptions.broadcast(), seen);
        broker.subscribe(keyed, "billing", message -> {
            throw new PermanentFailureException("Always.");
        });
        broker.publish(keyed, "hello");

        assertThat(seen.await(1)).containsExactly("hello");
        Fixture.eventually(
                () -> assertThat(broker.deadLetters(keyed, "billing").peek(1)).hasSize(1));
        assertThatThrownBy(() -> broker.publish(forbidden, "x"))
                .isInstanceOfSatisfying(
                        PublishException.class,
                        e -> assertThat(e.isOutcomeUnknown()).isFalse())
                .hasCauseInstanceOf(BrokerAccessException.class);
        assertThatThrownBy(() -> connect(url).subscribe(Topic.text("new-" + rabbit.name), "billing", seen))
                .isInstanceOf(BrokerAccessException.class);
    }

    @Test
    void deadAndSilentHostsArePassedOver() throws Exception {
        Relay dead = rabbit.relay();
        Relay silent = rabbit.relay();
        dead.set(Relay.State.REFUSING);
        silent.set(Relay.State.SILENT);

        assertWorks(connect("amqp://" + dead.host() + ", " + silent.host() + "," + plainHost));
        assertThatThrownBy(() -> connect("amqp://" + dead.host() + "?connectTimeout=1s"))
                .isInstanceOf(BrokerUnavailableException.class)
                .hasMessageContaining(dead.host());
    }

    @Test
    void settingsReachTheClient() {
        RabbitCustomizer customizer = factory -> factory.setRequestedChannelMax(77);
        Connection connection = rabbit.connect(MessageBroker.builder()
                        .url(server.url()
                                + "?name=shop&native.connection.heartbeat=7&native.client.properties.team=blue")
                        .customize(customizer))
                .unwrap(Connection.class)
                .orElseThrow();

        assertThat(connection.getHeartbeat()).isEqualTo(7);
        assertThat(connection.getChannelMax()).isEqualTo(77);
        assertThat(connection.getClientProperties()).containsEntry("team", "blue");
        assertThat(connection.getClientProvidedName()).isEqualTo("shop (sending)");
    }

    @Test
    void connectionsAreAddedWhenChannelsRunOut() {
        MessageBroker broker = rabbit.connect("native.connection.channel.max=6");
        Topic<String> keyed = topic.keyedBy(text -> text);
        Seen seen = new Seen();
        broker.subscribe(keyed, "billing", seen);
        broker.subscribe(keyed, SubscribeOptions.broadcast(), seen);

        broker.publishAll(keyed, Fixture.numbers(0, 100));

        assertThat(seen.await(200)).hasSize(200);
    }

    @ParameterizedTest
    @CsvSource({
        "native.connection.recovery.enabled=true, reorder",
        "native.connection.heartbeat=0, cut off",
        "native.connection.heartbeat=soon, whole number",
        "native.ssl.verify.hostname=false, must verify",
        "native.password=x, from the URL",
        "native.connection.hartbeat=5, connection.heartbeat",
        "caFile=ca.pem, amqps://",
        "consumerTimeout=long, consumerTimeout"
    })
    void harmfulOrMistypedOptionIsRefused(String option, String explanation) {
        assertThatThrownBy(() -> rabbit.connect(option))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(explanation);
    }

    @Test
    void harmfulCustomizerIsRefused() {
        RabbitCustomizer recovering = factory -> factory.setAutomaticRecoveryEnabled(true);

        assertThatThrownBy(() ->
                        rabbit.connect(MessageBroker.builder().url(server.url()).customize(recovering)))
                .isInstanceOf(ConfigurationException.class);
    }

    @Test
    void unusableCaFileOrLoginIsRefused(@TempDir Path folder) throws IOException {
        for (Path file : List.of(
                folder.resolve("absent"),
                Files.createFile(folder.resolve("empty")),
                Files.writeString(folder.resolve("junk"), "junk"))) {
            assertThatThrownBy(() -> connect("amqps://" + secureHost + "?caFile=" + file))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining("caFile");
        }
        assertThatThrownBy(() -> connect("amqp://guest@" + plainHost))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("password");
    }
}
