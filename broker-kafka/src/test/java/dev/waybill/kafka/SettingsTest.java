package dev.waybill.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.BrokerUnavailableException;
import dev.waybill.ConfigurationException;
import dev.waybill.MessageBroker;
import dev.waybill.spi.Causes;
import dev.waybill.testservers.Ports;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest extends KafkaCase {
    /** A plugin with a setting of its own. */
    public static final class Stamp implements ProducerInterceptor<byte[], byte[]> {
        private byte[] stamp;

        @Override
        public void configure(Map<String, ?> settings) {
            stamp = ((String) settings.get("stamp.text")).getBytes(UTF_8);
        }

        @Override
        public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
            record.headers().add("stamp", stamp);
            return record;
        }

        @Override
        public void close() {}
    }

    @ParameterizedTest
    @CsvSource({
        "acks, 1",
        "enable.idempotence, false",
        "retries, 0",
        "max.in.flight.requests.per.connection, 5",
        "enable.auto.commit, TRUE",
        "isolation.level, read_uncommitted",
        "auto.offset.reset, latest",
        "group.id, other",
        "value.serializer, x",
        "partitioner.ignore.keys, true",
        "ssl.endpoint.identification.algorithm, ''",
        "security.protocol, PLAINTEXT",
        "transactional.id, x",
        "compression.type, gzip",
        "allow.auto.create.topics, true"
    })
    void aSettingThatVoidsAPromiseIsRefusedFromEitherSource(String setting, String value) {
        KafkaCustomizer customizer = (client, settings) -> settings.put(setting, value);

        assertThatThrownBy(() -> connect(builder -> builder.option("native." + setting, value)))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(setting);
        assertThatThrownBy(() -> connect(builder -> builder.customize(customizer)))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(setting + " cannot be changed");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            kafka://HOST?native.lingerms=5                          | Did you mean "linger.ms"
            kafka://HOST?native.linger.ms=soon                      | linger.ms
            kafka://HOST?native.request.timeout.ms=40000            | Raise sendTimeout
            kafka://HOST?assignor=fair                              | cooperative-sticky
            kafka://HOST?groupProtocol=consumer&assignor=round-robin | Use sticky or range
            kafka://HOST?groupProtocol=consumer&native.session.timeout.ms=9000 | session.timeout.ms
            kafka://HOST?replicationFactor=0                        | replicationFactor
            kafka://HOST?compression=brotli                         | zstd
            kafka://HOST?partitioner=random                         | fnv1a
            kafka://HOST?transactionalId=%20                        | transactionalId
            kafka://HOST/orders                                     | no path
            kafka://HOST?sasl=plain                                 | user and a password
            kafka://:s3cr3t@HOST                                    | user and a password
            kafka://HOST?caFile=pom.xml                             | kafka+ssl://
            kafka+ssl://HOST?caFile=absent.pem                      | absent.pem
            kafka+ssl://HOST?caFile=pom.xml                         | PEM
            kafka://HOST?native.sasl.jaas.config=m%20required%20password%3Da%20s3cr3t%3B | sasl.jaas.config
            """)
    void aMistakeIsNamedOnConnecting(String url, String explanation) {
        assertThatThrownBy(() -> MessageBroker.connect(url.replace("HOST", server().bootstrapServers())))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(explanation)
                .satisfies(failure -> assertThat(Causes.of(failure))
                        .noneMatch(cause -> cause.toString().contains("s3cr3t")));
    }

    @Test
    void settingsReachTheClientsThatKnowThem() {
        KafkaCustomizer stamping = (client, settings) -> {
            if (client == KafkaCustomizer.Client.PRODUCER) {
                settings.put("interceptor.classes", List.of(Stamp.class));
            }
        };
        MessageBroker broker = connect(builder -> builder.customize(stamping)
                .option("native.stamp.text", "approved")
                .option("native.acks", "ALL")
                .option("native.compression.gzip.level", "1")
                .option("native.max.poll.records", "1"));
        Queue<Map<String, String>> headers = new ConcurrentLinkedQueue<>();
        broker.subscribe(topic, group, message -> headers.add(message.headers()));

        broker.publish(topic, "stamped");

        eventually(() -> assertThat(headers).containsExactly(Map.of("stamp", "approved")));
    }

    @Test
    @SuppressWarnings("unchecked")
    void theClientsCanBeBorrowed() {
        MessageBroker broker = connect();
        broker.admin().declare(topic);
        Producer<byte[], byte[]> producer = broker.unwrap(Producer.class).orElseThrow();

        assertThat(Calls.await(producer.send(new ProducerRecord<>(name, new byte[1])))
                        .offset())
                .isZero();
        assertThat(Calls.await(
                        broker.unwrap(Admin.class).orElseThrow().listTopics().names()))
                .contains(name);
        assertThat(broker.unwrap(Consumer.class)).isEmpty();
    }

    @Test
    void anUnreachableBrokerIsNamed() {
        String hosts = Ports.HOST + ":" + Ports.free() + "," + Ports.HOST + ":" + Ports.free();

        assertThatThrownBy(() -> MessageBroker.connect("kafka://" + hosts + "?connectTimeout=500ms"))
                .isInstanceOf(BrokerUnavailableException.class)
                .hasMessageContaining(hosts);
    }
}
