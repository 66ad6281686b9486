package dev.waybill.testservers.servicebus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Without the SDK, which would take too long to make so many entities. */
class QuotasTest {
    private final Namespace namespace = new Namespace();

    @Test
    void aNamespaceHasAtMostTenThousandQueuesAndTopics() {
        var queue = new Description(Description.Kind.QUEUE, Map.of());
        IntStream.range(0, 10_000).forEach(i -> namespace.create("q" + i, queue));

        assertThatThrownBy(() -> namespace.create("more", queue)).hasMessageContaining("quota of 10000");
        namespace.delete(namespace.get("q0"));
        assertThat(namespace.create("more", queue).path).isEqualTo("more");
    }

    @Test
    void aTopicHasAtMostTwoThousandSubscriptions() {
        var topic = (Topic) namespace.create("t", new Description(Description.Kind.TOPIC, Map.of()));
        var subscription = new Description(Description.Kind.SUBSCRIPTION, Map.of());
        IntStream.range(0, 2000).forEach(i -> namespace.subscribe(topic, "s" + i, subscription, Rule.DEFAULT));

        assertThatThrownBy(() -> namespace.subscribe(topic, "more", subscription, Rule.DEFAULT))
                .hasMessageContaining("quota of 2000");
    }
}
