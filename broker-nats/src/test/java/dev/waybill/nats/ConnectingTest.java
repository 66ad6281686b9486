package dev.waybill.nats;

import static dev.waybill.nats.Fixture.collect;
import static dev.waybill.nats.Fixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.BrokerAccessException;
import dev.waybill.BrokerBuilder;
import dev.waybill.BrokerUnavailableException;
import dev.waybill.ConfigurationException;
import dev.waybill.Endpoint;
import dev.waybill.MessageBroker;
import dev.waybill.PublishException;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.testservers.NatsServer;
import dev.waybill.testservers.Ports;
import io.nats.client.Connection;
import io.nats.client.JetStreamApiException;
import io.nats.client.JetStreamStatusException;
import io.nats.client.NKey;
import io.nats.client.Options;
import io.nats.client.support.JwtUtils;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Credentials, TLS, rights and options. */
class ConnectingTest {
    @AutoClose
    private static final NatsServer secured = NatsServer.secured();

    @AutoClose
    private static final NatsServer open = NatsServer.start();

    @TempDir
    Path folder;

    @Test
    void tlsAndPasswordWorkAlsoForTheUnwrappedClient() throws Exception {
        try (MessageBroker broker = MessageBroker.connect(secured.url())) {
            roundTrip(broker);
            assertThat(broker.unwrap(Connection.class)
                            .orElseThrow()
                            .jetStreamManagement()
                            .getStreamNames())
                    .contains(Leases.STREAM);
        }
    }

    @Test
    void wrongPasswordIsNamedAndNotShown() {
        assertRefused(
                secured.url().replace(NatsServer.PASSWORD, "wrong-secret"), BrokerAccessException.class, "credentials");
    }

    @Test
    void certificateAndHostNameAreVerified() {
        assertRefused(secured.url().replaceAll("\\?.*", ""), BrokerAccessException.class, "TLS handshake");
        assertRefused(secured.url().replace(Ports.HOST, "localhost"), BrokerAccessException.class, "localhost");
    }

    @Test
    void schemeMustMatchTheServer() {
        assertRefused(
                secured.url().replace("+tls", "").replaceAll("\\?.*", ""), ConfigurationException.class, "nats+tls://");
        assertRefused(open.url().replace("nats:", "nats+tls:"), ConfigurationException.class, "does not offer TLS");
    }

    @Test
    void tokenComesAsTheUserOrAsAnOption() {
        try (NatsServer server = NatsServer.configured("authorization { token: \"t-secret\", timeout: 30 }")) {
            for (String url : List.of(server.url().replace("//", "//t-secret@"), server.url() + "?token=t-secret")) {
                try (MessageBroker broker = MessageBroker.connect(url)) {
                    roundTrip(broker);
                }
                assertRefused(url.replace("t-secret", "wrong-secret"), BrokerAccessException.class, "token");
            }
        }
    }

    @Test
    void credentialsFile() throws Exception {
        NKey operator = NKey.createOperator(null);
        NKey system = NKey.createAccount(null);
        NKey account = NKey.createAccount(null);
        String limits = "\"limits\":{\"subs\":-1,\"conn\":-1,\"data\":-1,\"payload\":-1,\"wildcards\":true%s},";
        String storage = ",\"disk_storage\":-1,\"mem_storage\":-1,\"streams\":-1,\"consumer\":-1";
        String configuration = """
                operator: "%s"
                system_account: %s
                resolver: MEMORY
                resolver_preload { %2$s: "%s", %s: "%s" }
                """.formatted(
                        jwt(operator, operator, "operator", ""),
                        id(system),
                        jwt(operator, system, "account", limits.formatted("")),
                        id(account),
                        jwt(operator, account, "account", limits.formatted(storage)));
        try (NatsServer server = NatsServer.configured(configuration)) {
            String url = server.url() + "?credentialsFile=";
            try (MessageBroker broker = MessageBroker.connect(url + credentials(account))) {
                roundTrip(broker);
            }
            assertRefused(url + credentials(NKey.createAccount(null)), BrokerAccessException.class, "credentials");
            assertThatThrownBy(() -> MessageBroker.connect(url + credentials(system)))
                    .isInstanceOf(JetStreamUnavailableException.class);
        }
    }

    @Test
    void serverWithoutJetStreamIsNamedWithItsCause() {
        try (NatsServer core = NatsServer.withoutJetStream()) {
            assertThatThrownBy(() -> MessageBroker.connect(core.url()))
                    .isInstanceOf(JetStreamUnavailableException.class)
                    .hasMessageContaining("-js")
                    .cause()
                    .isInstanceOfAny(JetStreamStatusException.class, JetStreamApiException.class);
        }
    }

    @Test
    void missingRightsFailAtOnceByName() {
        String configuration = """
                authorization { timeout: 30, users: [
                  { user: some, password: p, permissions: {
                      publish: { deny: ["nopublish", "$JS.API.STREAM.CREATE.nocreate", "$JS.ACK.noack.>",
                                        "$JS.API.CONSUMER.MSG.NEXT.nopull.>"] },
                      subscribe: { deny: "_INBOX.waybill.>" } } }
                  { user: deaf, password: p, permissions: { subscribe: { deny: ">" } } }
                ] }
                """;
        try (NatsServer server = NatsServer.configured(configuration);
                MessageBroker broker = MessageBroker.connect(server.url().replace("//", "//some:p@"))) {
            Map<String, Runnable> denied = Map.of(
                    "STREAM.CREATE.nocreate", () -> broker.admin().declare(Topic.text("nocreate")),
                    "$JS.ACK.noack", () -> broker.subscribe(Topic.text("noack"), "g", message -> {}),
                    "NEXT.nopull.g", () -> broker.subscribe(Topic.text("nopull").keyed(), "g", message -> {}),
                    "NEXT.nopull.", () -> collect(broker, Topic.text("nopull").keyed(), SubscribeOptions.broadcast()));
            denied.forEach((subject, use) -> assertThatThrownBy(use::run)
                    .isInstanceOf(BrokerAccessException.class)
                    .hasMessageContaining(subject));
            assertThatThrownBy(() -> broker.request(Endpoint.of("e", String.class, String.class), "x"))
                    .hasMessageContaining("subscribe to _INBOX.waybill")
                    .hasCauseInstanceOf(BrokerAccessException.class);
            assertThatThrownBy(() -> broker.publish(Topic.text("nopublish"), "x"))
                    .isInstanceOfSatisfying(
                            PublishException.class,
                            e -> assertThat(e.isOutcomeUnknown()).isFalse())
                    .hasCauseInstanceOf(BrokerAccessException.class);
            roundTrip(broker);
            assertRefused(server.url().replace("//", "//deaf:p@"), BrokerAccessException.class, "subscribe to _INBOX");
        }
    }

    @Test
    void serverThatIsDownOrTooSmallIsAClearError() {
        try (NatsServer server = NatsServer.configured("max_payload: 16KB")) {
            assertRefused(server.url(), ConfigurationException.class, "max_payload");
            server.kill();
            assertRefused(
                    server.url() + "?connectTimeout=300ms", BrokerUnavailableException.class, ":" + server.port());
        }
    }

    @Test
    void wrongSettingsAreNamed() throws Exception {
        String junk = Files.writeString(folder.resolve("junk"), "wrong-secret").toString();
        String tls = secured.url().replaceAll("\\?.*", "");
        assertRefused(open.url() + "?ackWait=500ms", ConfigurationException.class, "2 s or more");
        Map.of(
                        open.url() + "/path",
                        "no path",
                        open.url() + "?caFile=" + junk,
                        "does not encrypt",
                        tls + "?caFile=" + junk,
                        "holds no certificate",
                        tls + "?caFile=" + folder.resolve("absent"),
                        "cannot be read",
                        open.url() + "?credentialsFile=" + junk,
                        "holds no seed",
                        tls + "?token=wrong-secret",
                        "Choose one",
                        open.url().replace("//", "//:wrong-secret@"),
                        "no user",
                        open.url() + "?native.opentls=true",
                        "void a promise",
                        open.url() + "?native.pingInterval=1000",
                        "\"pinginterval\"",
                        open.url() + "?native.maxpings=many",
                        "refused its settings")
                .forEach((url, complaint) -> assertRefused(url, ConfigurationException.class, complaint));
    }

    @Test
    void nativeSettingsAndCustomizersReachTheClientUnlessTheyVoidAPromise() {
        BrokerBuilder builder = MessageBroker.builder().url(open.url() + "?native.inbox.prefix=mine");
        try (MessageBroker broker = builder.customize((NatsCustomizer) options -> options.connectionName("custom"))
                .build()) {
            roundTrip(broker);
            Connection client = broker.unwrap(Connection.class).orElseThrow();
            assertThat(client.createInbox()).startsWith("mine.");
            assertThat(client.getOptions().getConnectionName()).isEqualTo("custom");
            assertThat(client.getOptions().getMaxReconnect()).isEqualTo(-1);
        }
        assertThatThrownBy(MessageBroker.builder().url(open.url()).customize((NatsCustomizer)
                        Options.Builder::discardMessagesWhenOutgoingQueueFull)::build)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("discardMessagesWhenOutgoingQueueFull");
    }

    private static void roundTrip(MessageBroker broker) {
        Topic<String> topic = Topic.text(Fixture.fresh()).keyedBy(text -> text);
        List<String> got = collect(broker, topic, SubscribeOptions.group("g"));
        broker.publish(topic, "x");
        eventually(() -> assertThat(got).containsExactly("x"));
    }

    private static void assertRefused(String url, Class<? extends Exception> type, String complaint) {
        assertThatThrownBy(() -> MessageBroker.connect(url).close(), complaint)
                .isInstanceOf(type)
                .hasMessageContaining(complaint)
                .satisfies(failure -> {
                    StringWriter trace = new StringWriter();
                    failure.printStackTrace(new PrintWriter(trace));
                    assertThat(trace.toString()).doesNotContain("-secret");
                });
    }

    private Path credentials(NKey account) throws Exception {
        NKey user = NKey.createUser(null);
        String jwt = jwt(account, user, "user", "\"subs\":-1,\"data\":-1,\"payload\":-1,");
        return Files.writeString(
                folder.resolve(id(user) + ".creds"),
                JwtUtils.NATS_USER_JWT_FORMAT.formatted(jwt, new String(user.getSeed())));
    }

    private static String jwt(NKey issuer, NKey subject, String type, String fields) throws Exception {
        String claim = "{" + fields + "\"type\":\"" + type + "\",\"version\":2}";
        return JwtUtils.issueJWT(issuer, id(subject), type, null, 0, id(issuer), () -> claim);
    }

    private static String id(NKey key) throws Exception {
        return new String(key.getPublicKey());
    }
}
