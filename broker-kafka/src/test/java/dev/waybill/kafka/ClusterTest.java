package dev.waybill.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageBroker;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.testservers.KafkaServer;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartitionInfo;
import org.junit.jupiter.api.Test;

class ClusterTest extends KafkaCase {
    private final KafkaServer kafka = closing(KafkaServer.cluster());

    @Override
    KafkaServer server() {
        return kafka;
    }

    @Test
    void topicsAreReplicatedAndTransactionsTooOutliveANode() {
        String wide = name + "-wide";
        Topic<String> keyed = Topic.text(wide).keyedBy(text -> text).partitions(3);
        MessageBroker broker = connect(builder -> builder.sendTimeout(PATIENCE));
        Queue<String> handled = collect(broker, keyed, SubscribeOptions.group(wide));
        connect(builder -> builder.option("replicationFactor", "2"))
                .admin()
                .declare(Topic.text(name + "-two").partitions(1));
        List<String> sent = IntStream.range(0, 60).mapToObj(Integer::toString).toList();
        broker.publishAll(keyed, sent.subList(0, 30));

        eventually(() -> {
            for (String each : List.of(wide, "waybill.dead." + wide + "." + wide)) {
                assertThat(firstPartition(each).replicas()).hasSize(3);
                assertThat(config(each, "min.insync.replicas")).isEqualTo("2");
            }
            assertThat(firstPartition(name + "-two").replicas()).hasSize(2);
        });

        AtomicInteger copied = new AtomicInteger();
        List<String> texts = Copier.texts(300);
        closing(Copier.start(kafka.url(), name, group, copied));
        broker.publishAll(Copier.input(name), texts);
        eventually(() -> assertThat(copied).hasValueGreaterThan(50));

        int leader = firstPartition(name).leader().id();
        assertThat(broker.admin().describe(name).partitions().get(0).leader()).hasValue("" + leader);
        kafka.kill(leader);

        broker.publishAll(keyed, sent.subList(30, 60));
        eventually(() -> assertThat(handled).containsAll(sent));
        eventually(() -> assertThat(broker.admin().describe(name).partitions().get(0))
                .satisfies(partition -> {
                    assertThat(partition.replicas()).containsExactlyInAnyOrder("0", "1", "2");
                    assertThat(partition.inSyncReplicas())
                            .hasSize(2)
                            .contains(partition.leader().orElseThrow())
                            .doesNotContain("" + leader);
                }));
        Copier.assertCopiedOnce(this, broker, texts);
        broker.admin().declare(Topic.text(name + "-late").partitions(1));
        eventually(() -> assertThat(firstPartition(name + "-late").replicas()).hasSize(3));
    }

    private TopicPartitionInfo firstPartition(String topic) {
        return Calls.await(admin().describeTopics(List.of(topic)).allTopicNames())
                .get(topic)
                .partitions()
                .get(0);
    }
}
