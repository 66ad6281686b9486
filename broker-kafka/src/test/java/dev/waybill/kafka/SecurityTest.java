package dev.waybill.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.BrokerAccessException;
import dev.waybill.BrokerBuilder;
import dev.waybill.DeadLetters;
import dev.waybill.Endpoint;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.Need;
import dev.waybill.PermanentFailureException;
import dev.waybill.Plan;
import dev.waybill.PublishOptions;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.spi.Catalog;
import dev.waybill.spi.Causes;
import dev.waybill.spi.Transport;
import dev.waybill.testservers.KafkaServer;
import dev.waybill.testservers.Ports;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecurityTest extends KafkaCase {
    private static final String AWKWARD = " s3cr3t \"quoted\" back\\slash\\n ; = , // /* é€ \r\n ${x} ";
    private static KafkaServer kafka;

    @BeforeAll
    static void start() {
        kafka = KafkaServer.secured();
    }

    @AfterAll
    static void stop() {
        kafka.close();
    }

    @Override
    KafkaServer server() {
        return kafka;
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "&sasl=plain", "&sasl=scram-sha-256", "&sasl=SCRAM-SHA-512"})
    void eachMechanismCarriesMessages(String option) {
        MessageBroker broker = connect(builder -> builder.url(kafka.url() + option));
        Queue<String> handled = collect(broker, topic, SubscribeOptions.group(group));

        broker.publish(topic, "sealed");

        eventually(() -> assertThat(handled).containsExactly("sealed"));
    }

    @Test
    void credentialsMayComeFromACustomizer() {
        KafkaCustomizer login = (client, settings) -> settings.putAll(Map.of(
                "sasl.mechanism",
                "PLAIN",
                "sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"%s\" password=\"%s\";"
                        .formatted(KafkaServer.USER, KafkaServer.PASSWORD)));

        assertThat(connect(builder -> builder.url(kafka.url().replaceFirst("//.*@", "//"))
                                .customize(login))
                        .health()
                        .isUp())
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "scram-sha-512"})
    void aWrongPasswordIsNamed(String mechanism) {
        assertDenied(() -> connect(builder ->
                        builder.url(kafka.url().replace(KafkaServer.PASSWORD, "s3cr3t") + "&sasl=" + mechanism)))
                .hasMessageContaining("refused the credentials");
    }

    @Test
    void anUntrustedCertificateIsNamed() {
        assertDenied(() -> connect(builder -> builder.url(kafka.url().replaceFirst("\\?.*", ""))))
                .hasMessageContainingAll("TLS handshake", "certification path", "caFile");
    }

    @Test
    void aCertificateForAnotherHostIsNamed() {
        assertDenied(() -> connect(builder -> builder.url(kafka.url().replace(Ports.HOST, "localhost"))))
                .hasMessageContainingAll("TLS handshake", "matching localhost");
    }

    @Test
    void eachMissingRightIsNamedUntilTheLeastSuffice() {
        create(1, Map.of("delete.retention.ms", "86400001"));
        SubscribeOptions options = SubscribeOptions.group(group).withoutDeadLetters();
        MessageBroker broker = connectAsNewUser();
        assertDenied(() -> collect(broker, topic, options)).hasMessageContainingAll(name, "ACL");

        grant(ResourceType.TOPIC, name, PatternType.LITERAL, AclOperation.DESCRIBE);
        assertDenied(() -> collect(broker, topic, options)).hasMessageContainingAll("READ", name);
        assertThatThrownBy(() -> broker.publish(topic, "refused")).hasMessageContainingAll("WRITE", name);

        grant(ResourceType.TOPIC, name, PatternType.LITERAL, AclOperation.READ, AclOperation.WRITE);
        assertDenied(() -> collect(broker, topic, options)).hasMessageContainingAll(group, "ACL");

        grant(ResourceType.GROUP, group, PatternType.LITERAL, AclOperation.READ);
        assertDenied(() -> collect(broker, topic, SubscribeOptions.group(group)))
                .hasMessageContaining("waybill.");

        // The topic is marked as keyed, but this user may not read that.
        Queue<String> handled = collect(broker, topic, options);
        broker.publish(topic, "allowed");
        eventually(() -> assertThat(handled).containsExactly("allowed"));
    }

    @Test
    void aGroupThatMayOnlyBeDescribedFailsAtSubscribing() {
        connect().admin().declare(topic, group);
        MessageBroker broker = connectAsNewUser();
        grant(ResourceType.TOPIC, name, PatternType.LITERAL, AclOperation.READ);
        grant(ResourceType.GROUP, group, PatternType.LITERAL, AclOperation.DESCRIBE);

        assertDenied(() -> collect(broker, topic, SubscribeOptions.group(group).withoutDeadLetters()))
                .hasMessageContaining(group);
    }

    @Test
    void theDocumentedRightsCoverDeadLetters() {
        MessageBroker broker = connectAsNewUser();
        String suffix = name + "." + group;
        for (String each : List.of(name, "waybill.dead." + suffix, "waybill.redeliver." + suffix)) {
            grant(
                    ResourceType.TOPIC,
                    each,
                    PatternType.LITERAL,
                    AclOperation.CREATE,
                    AclOperation.READ,
                    AclOperation.WRITE);
        }
        grant(ResourceType.GROUP, group, PatternType.LITERAL, AclOperation.READ);
        grant(ResourceType.GROUP, "waybill.dead.", PatternType.PREFIXED, AclOperation.READ);
        AtomicInteger attempts = new AtomicInteger();
        broker.subscribe(topic, group, message -> {
            if (attempts.incrementAndGet() == 1) {
                throw new PermanentFailureException("Not yet.");
            }
        });
        broker.publish(topic, "twice");
        DeadLetters letters = broker.deadLetters(topic, group);
        eventually(() -> assertThat(letters.count()).hasValue(1));

        letters.replay();

        eventually(() -> assertThat(attempts).hasValue(2));
        assertThat(letters.count()).hasValue(0);
    }

    @Test
    void aUserWithExactlyThePlannedRightsNeedsNoMore() {
        Endpoint<String, String> echo = Endpoint.of(name, String.class, String.class);
        Topic<String> undelayed = Topic.text(name + "-undelayed").partitions(1);
        SubscribeOptions options = SubscribeOptions.group(group)
                .retry(RetryPolicy.attempts(2)
                        .backoff(Duration.ofMillis(10), Duration.ofMillis(10))
                        .durable());
        BrokerBuilder service = newUser(MessageBroker.builder().name(name).connectTimeout(PATIENCE))
                .provision(false)
                .option("replicationFactor", "1")
                .option("transactionalId", name);
        Plan plan = service.plan(List.of(
                new Need.Publish(topic),
                new Need.Delay(topic, Duration.ofMillis(500)),
                new Need.Subscribe(topic, options),
                new Need.ManageDeadLetters(topic, group),
                new Need.Subscribe(undelayed, SubscribeOptions.broadcast()),
                new Need.Request(echo),
                new Need.Respond(echo)));
        carryOut(plan);

        MessageBroker broker = closing(service.build());
        Queue<String> attempts = new ConcurrentLinkedQueue<>();
        broker.subscribe(topic, options, message -> {
            attempts.add(message.payload());
            if (message.payload().equals("bad") && Collections.frequency(attempts, "bad") < 3) {
                throw new IOException("Not yet.");
            }
        });
        collect(broker, undelayed, SubscribeOptions.broadcast());
        broker.respond(echo, Message::payload);
        broker.publish(topic, "bad");
        broker.publish(topic, "late", PublishOptions.defaults().delay(Duration.ofMillis(500)));
        broker.transaction(sends -> sends.publish(topic, "atomic"));
        eventually(() -> assertThat(broker.requestAsync(echo, "ping"))
                .succeedsWithin(PATIENCE)
                .isEqualTo("ping"));
        DeadLetters letters = broker.deadLetters(topic, group);
        eventually(() -> assertThat(letters.count()).hasValue(1));
        letters.replay();

        eventually(() -> assertThat(attempts).containsExactlyInAnyOrder("bad", "bad", "bad", "late", "atomic"));
        eventually(() -> assertThat(beginning(new TopicPartition("waybill.dead." + name + "." + group, 0)))
                .isOne());
        assertThat(broker.health().isUp()).isTrue();
        // It looks for delayed messages every second, and has been denied each topic that is not planned only once.
        assertThat(denials())
                .isNotEmpty()
                .doesNotHaveDuplicates()
                .allMatch(denial -> denial.matches("DESCRIBE Topic:LITERAL:waybill\\.(delay|retry)\\..*"));
    }

    @Test
    void aTopicThatMayNotBeSeenIsAskedForOnlyOnce() {
        create(1, Map.of());
        AtomicReference<Transport> port = new AtomicReference<>();
        connect(builder -> newUser(builder).decorateTransport(transport -> port.updateAndGet(none -> transport)));
        Catalog catalog = port.get().unwrap(Catalog.class).orElseThrow();

        for (int i = 0; i < 5; i++) {
            assertThat(catalog.existing(Set.of(destination))).isEmpty();
        }
        grant(ResourceType.TOPIC, name, PatternType.LITERAL, AclOperation.READ);

        assertThat(denials()).containsExactly("DESCRIBE Topic:LITERAL:" + name);
        eventually(() -> assertThat(catalog.existing(Set.of(destination))).containsExactly(name));
    }

    @Test
    void aMissingRightToTheTransactionalIdIsNamed() {
        MessageBroker broker = connectAsNewUser();

        assertDenied(() -> broker.subscribeTransactional(topic, SubscribeOptions.group(group), (message, sends) -> {}))
                .hasMessageContainingAll("transactional id", "waybill." + name + ".", "ACL");
    }

    /** Does what an operator would, with Kafka's own client. */
    private void carryOut(Plan plan) {
        for (Plan.Resource resource : plan.resources()) {
            Map<String, String> config = new HashMap<>(resource.settings());
            int partitions = Integer.parseInt(config.remove("partitions"));
            short replicas = Short.parseShort(config.remove("replication.factor"));
            Calls.await(
                    admin().createTopics(List.of(new NewTopic(resource.name(), partitions, replicas).configs(config)))
                            .all());
        }
        for (Plan.Permission permission : plan.permissions()) {
            String[] on = permission.on().split(" ", 2);
            grant(
                    ResourceType.fromString(on[0].replace("-", "_")),
                    on[1].replace("*", ""),
                    on[1].endsWith("*") ? PatternType.PREFIXED : PatternType.LITERAL,
                    AclOperation.fromString(permission.right().replaceAll("(?<=.)(?=[A-Z])", "_")));
        }
    }

    /** What the broker has logged as denied to this test's user. */
    private List<String> denials() {
        return Pattern.compile("User:" + name + " is Denied operation = (\\S+) .* on resource = (\\S+)")
                .matcher(kafka.log())
                .results()
                .map(line -> line.group(1) + " " + line.group(2))
                .toList();
    }

    private MessageBroker connectAsNewUser() {
        return connect(this::newUser);
    }

    /** Logs in as a user with no rights and an awkward password. */
    private BrokerBuilder newUser(BrokerBuilder builder) {
        var credential = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096);
        Calls.await(
                admin().alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(name, credential, AWKWARD)))
                        .all());
        grant(
                ResourceType.TOPIC,
                "unrelated",
                PatternType.LITERAL,
                AclOperation.DESCRIBE); // It takes effect after the user does.
        String login = name + ":" + URLEncoder.encode(AWKWARD, UTF_8).replace("+", "%20");
        return builder.url(kafka.url().replace(KafkaServer.USER + ":" + KafkaServer.PASSWORD, login))
                .option("sasl", "scram-sha-256");
    }

    private void grant(ResourceType type, String resource, PatternType pattern, AclOperation... operations) {
        for (AclOperation operation : operations) {
            AclBinding acl = new AclBinding(
                    new ResourcePattern(type, resource, pattern),
                    new AccessControlEntry("User:" + name, "*", operation, AclPermissionType.ALLOW));
            Calls.await(admin().createAcls(List.of(acl)).all());
            eventually(() -> assertThat(
                            Calls.await(admin().describeAcls(acl.toFilter()).values()))
                    .isNotEmpty());
        }
    }

    private static AbstractThrowableAssert<?, ?> assertDenied(ThrowingCallable call) {
        return assertThatThrownBy(call)
                .isInstanceOf(BrokerAccessException.class)
                .satisfies(failure -> assertThat(Causes.of(failure).map(Throwable::toString))
                        .noneMatch(text -> text.contains("s3cr3t") || text.contains(KafkaServer.PASSWORD)));
    }
}
