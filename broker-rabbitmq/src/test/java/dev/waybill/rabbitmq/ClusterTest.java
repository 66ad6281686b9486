package dev.waybill.rabbitmq;

import static dev.waybill.rabbitmq.Fixture.eventually;
import static dev.waybill.rabbitmq.Fixture.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageBroker;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.testservers.Ports;
import dev.waybill.testservers.RabbitServer;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ClusterTest {

    /** The first node leads every queue, holds the group's locks, and has the first instance's connections. */
    @Test
    void groupGoesOnInOrderWhenANodeDies() throws Exception {
        try (RabbitServer cluster = RabbitServer.cluster();
                Fixture rabbit = new Fixture(cluster)) {
            Topic<String> topic =
                    Topic.text(rabbit.name).keyedBy(ClusterTest::key).partitions(3);
            List<Owned> shares = List.of(new Owned(), new Owned());
            Seen seen = new Seen();
            MessageBroker first =
                    rabbit.connect(MessageBroker.builder().url(cluster.url()).observer(shares.get(0)));
            first.subscribe(topic, "billing", seen);
            Owned.awaitShares(shares, 3, 0);
            MessageBroker second = rabbit.connect(MessageBroker.builder()
                    .url("amqp://" + Ports.HOST + ":" + cluster.port(2))
                    .observer(shares.get(1)));
            second.subscribe(topic, "billing", seen);
            Owned.awaitShares(shares, 2, 1);
            first.subscriptions().forEach(Subscription::pause);
            first.publishAll(topic, numbers(0, 300));

            cluster.kill(0);
            eventually(() -> assertThat(shares.get(0).losses).hasPositiveValue());
            first.subscriptions().forEach(Subscription::resume);
            eventually(() -> first.publishAll(topic, numbers(300, 600)));

            eventually(() -> assertThat(seen.payloads()).containsAll(numbers(0, 600)));
            assertThat(seen.payloads().stream()
                            .distinct()
                            .collect(Collectors.groupingBy(ClusterTest::key))
                            .values())
                    .allSatisfy(ofKey -> assertThat(ofKey).map(Integer::valueOf).isSorted());
            Owned.awaitShares(shares, 2, 1);
        }
    }

    private static String key(String number) {
        return "k" + Integer.parseInt(number) % 20;
    }
}
