package dev.waybill.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.BrokerAccessException;
import dev.waybill.DeadLetters;
import dev.waybill.MessageBroker;
import dev.waybill.PermanentFailureException;
import dev.waybill.SubscribeOptions;
import dev.waybill.spi.Causes;
import dev.waybill.testservers.KafkaServer;
import dev.waybill.testservers.Ports;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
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

    /** Connects as a user with no rights and an awkward password. */
    private MessageBroker connectAsNewUser() {
        var credential = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096);
        Cluster.await(
                admin().alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(name, credential, AWKWARD)))
                        .all());
        grant(
                ResourceType.TOPIC,
                "unrelated",
                PatternType.LITERAL,
                AclOperation.DESCRIBE); // It takes effect after the user does.
        String login = name + ":" + URLEncoder.encode(AWKWARD, UTF_8).replace("+", "%20");
        return connect(builder -> builder.url(kafka.url().replace(KafkaServer.USER + ":" + KafkaServer.PASSWORD, login))
                .option("sasl", "scram-sha-256"));
    }

    private void grant(ResourceType type, String resource, PatternType pattern, AclOperation... operations) {
        for (AclOperation operation : operations) {
            AclBinding acl = new AclBinding(
                    new ResourcePattern(type, resource, pattern),
                    new AccessControlEntry("User:" + name, "*", operation, AclPermissionType.ALLOW));
            Cluster.await(admin().createAcls(List.of(acl)).all());
            eventually(() -> assertThat(
                            Cluster.await(admin().describeAcls(acl.toFilter()).values()))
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
