package dev.waybill.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.BrokerAccessException;
import dev.waybill.BrokerUnavailableException;
import dev.waybill.ConfigurationException;
import dev.waybill.MessageBroker;
import dev.waybill.PublishException;
import dev.waybill.Topic;
import dev.waybill.testservers.Ports;
import dev.waybill.testservers.RedisServer;
import dev.waybill.testservers.RedisServer.Shape;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.protocol.ProtocolVersion;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** URLs, options, TLS, credentials and rights. */
class ConnectingTest extends OneServer {
    @AutoClose
    private static final RedisServer SECURED = RedisServer.secured(Shape.STANDALONE, Rights.user("app", "allowed*"));

    private void assertRefused(String url, Class<? extends Exception> type, String words) {
        assertThatThrownBy(() -> connect(url))
                .isInstanceOf(type)
                .hasMessageContaining(words)
                .satisfies(failure -> {
                    StringWriter trace = new StringWriter();
                    failure.printStackTrace(new PrintWriter(trace));
                    assertThat(trace.toString()).doesNotContain("-secret");
                });
    }

    @ParameterizedTest
    @EnumSource
    void eachShapeChecksCredentialsAndCertificatesAndLendsAClient(Shape shape) {
        RedisServer secured = closing(RedisServer.secured(shape));
        String url = secured.url();

        assertRefused(
                secured.url(RedisServer.USER, "wrong-secret"), BrokerAccessException.class, "refused the credentials");
        assertRefused(url.replaceFirst("//.*@", "//"), BrokerAccessException.class, "refused the credentials");
        assertRefused(url.replaceFirst("caFile=[^&]*", ""), BrokerAccessException.class, "caFile");
        assertRefused(url.replace(Ports.HOST, "localhost"), BrokerAccessException.class, "host name");
        assertRefused(
                url.replaceFirst("\\+\\w+|(?=://)", shape == Shape.CLUSTER ? "+sentinel" : "+cluster")
                        .replaceFirst(
                                "(/main)?\\?caFile=([^&]*).*",
                                shape == Shape.CLUSTER
                                        ? "/main?caFile=$2&sentinelUser=root&sentinelPassword=root-secret"
                                        : "?caFile=$2"),
                ConfigurationException.class,
                "mode. Write its URL like");
        if (shape == Shape.SENTINEL) {
            assertRefused(
                    url.replace("sentinelPassword=", "sentinelPassword=x"),
                    BrokerAccessException.class,
                    "sentinelPassword");
            assertRefused(url.replace("/main", "/mian"), ConfigurationException.class, "no primary named \"mian\"");
        }

        MessageBroker broker = connect(url);
        broker.publish(Topic.text(name), "x");
        long length = shape == Shape.CLUSTER
                ? broker.unwrap(RedisClusterClient.class)
                        .orElseThrow()
                        .connect()
                        .sync()
                        .xlen(name)
                : broker.unwrap(RedisClient.class)
                        .orElseThrow()
                        .connect()
                        .sync()
                        .xlen(name);
        assertThat(length).isOne();
    }

    @Test
    void missingRightIsNamedAtSubscribe() {
        MessageBroker broker = connect(SECURED.url("app", Rights.PASSWORD));
        broker.subscribe(Topic.text("allowed"), "g", message -> {});

        assertThatThrownBy(() -> broker.subscribe(Topic.text("forbidden"), "g", message -> {}))
                .isInstanceOf(BrokerAccessException.class)
                .hasMessageContainingAll("forbidden", "ACL");
        assertThat(broker.health().problems())
                .as("health without the right to INFO")
                .isEmpty();
    }

    @Test
    void commandThatOnlyAScriptRunsIsAMissingRightToo() {
        RedisServer strict = closing(RedisServer.secured(Shape.STANDALONE, Rights.user("app", name) + " -time"));

        assertThatThrownBy(() ->
                        connect(strict.url("app", Rights.PASSWORD)).subscribe(Topic.text(name), "g", message -> {}))
                .isInstanceOf(BrokerAccessException.class);
    }

    @Test
    void passwordAloneIsTheDefaultUsersAndThePathIsTheDatabase() {
        RedisServer locked = closing(RedisServer.start(Shape.STANDALONE, "requirepass p@ss/word"));
        String url = locked.url().replace("redis://", "REDIS://:p%40ss%2Fword@");
        connect(url + "/3").admin().declare(Topic.text(name));

        connect(url + "/3/?provision=false").publish(Topic.text(name), "x");
        assertThatThrownBy(() -> connect(url + "?provision=false").publish(Topic.text(name), "x"))
                .isInstanceOf(ConfigurationException.class);
        assertRefused(url + "/99", ConfigurationException.class, "DB index");
    }

    @Test
    void serverThatDoesNotAnswerIsAClearErrorInTime() {
        String brief = "connectTimeout=1s";
        assertRefused(
                "redis://" + Ports.HOST + ":" + Ports.free() + "?" + brief,
                BrokerUnavailableException.class,
                "Check that it runs");
        assertRefused(
                SECURED.url().replace("rediss", "redis").replaceFirst("caFile.*", brief),
                BrokerUnavailableException.class,
                "TLS");
        assertRefused(server.url().replace("redis", "rediss") + "?" + brief, BrokerUnavailableException.class, "TLS");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            redis://                                     | host is missing
            redis://HOST,HOST                            | redis+sentinel://
            redis://HOST/zero                            | redis://host:6379/0
            redis+cluster://HOST/1                       | path does not fit
            redis+sentinel://HOST                        | primary-name
            redis://lone-secret@HOST                     | :password@host
            redis://HOST?sentinelPassword=a-secret       | redis+sentinel://
            redis://HOST?caFile=pom.xml                  | rediss://
            rediss://HOST?caFile=pom.xml                 | PEM
            rediss://HOST?caFile=absent.pem              | absent.pem
            redis://HOST?maxMessageBytes=300MiB           | 256MiB
            redis://HOST?trim=some                       | own
            rediss://HOST?native.verifyPeer=NONE         | always verifies
            redis://HOST?native.autoReconnect=true       | out of their order
            redis://HOST?native.timeout=1s               | connectTimeout
            redis://HOST?native.clientNmae=x             | clientName
            redis://HOST?native.clientName=a%20b         | no spaces
            """)
    void mistakeInTheUrlIsNamed(String url, String remedy) {
        assertRefused(
                url.replace("HOST", server.url().substring("redis://".length())), ConfigurationException.class, remedy);
    }

    @Test
    void customizerThatWouldVoidAPromiseIsRefused() {
        List<RedisCustomizer> harmful = List.of(
                (options, node) -> options.autoReconnect(true),
                (options, node) -> options.disconnectedBehavior(ClientOptions.DisconnectedBehavior.ACCEPT_COMMANDS),
                (options, node) -> options.timeoutOptions(TimeoutOptions.enabled()),
                (options, node) -> options.protocolVersion(ProtocolVersion.RESP2),
                (options, node) -> options.requestQueueSize(10),
                (options, node) -> node.withVerifyPeer(false),
                (options, node) -> node.withSsl(false));

        assertThat(harmful)
                .allSatisfy(customizer -> assertThatThrownBy(
                                () -> connect(SECURED.url(), builder -> builder.customize(customizer)))
                        .isInstanceOf(ConfigurationException.class)
                        .hasMessageContaining("cannot be changed"));
    }

    @Test
    void customizerAndNativeOptionsReachTheClient() {
        RedisCustomizer login = (options, node) -> node.withAuthentication("app", Rights.PASSWORD);
        assertThat(connect(SECURED.url("nobody", "x"), builder -> builder.customize(login))
                        .health()
                        .isUp())
                .isTrue();

        connect(server.url() + "?native.clientName=other-" + name);
        assertThat(plain.connectionsOf("other-" + name)).isNotEmpty();
    }

    @Test
    void sizeLimitCanBeRaised() {
        byte[] large = new byte[3 << 20];

        assertThatThrownBy(() -> connect().publish(Topic.bytes(name), large)).isInstanceOf(PublishException.class);
        connect(server.url() + "?maxMessageBytes=4MiB").publish(Topic.bytes(name), large);

        assertThat(redis.xlen(name)).isOne();
    }
}
