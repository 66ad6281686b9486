package dev.waybill.memory.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Codec;
import dev.waybill.CodecException;
import dev.waybill.CodecFactory;
import dev.waybill.PublishOptions;
import dev.waybill.Topic;
import dev.waybill.TypeToken;
import dev.waybill.memory.InMemoryBroker;
import dev.waybill.memory.InMemoryBrokerExtension;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
@ExtendWith(InMemoryBrokerExtension.class)
class CodecTest {
    record Order(String id, long cents, Instant placed) {}

    private static final Order ORDER = new Order("o-1", 5, Instant.parse("2027-01-02T03:04:05Z"));

    @Test
    void jsonIsTheDefaultAlsoForGenericTypes(InMemoryBroker broker) {
        Topic<List<Order>> baskets = Topic.of("baskets", new TypeToken<List<Order>>() {});
        broker.publish(baskets, List.of(ORDER));

        assertThat(broker.published(baskets)).containsExactly(List.of(ORDER));
        assertThat(broker.published(Topic.text("baskets")))
                .containsExactly("[{\"id\":\"o-1\",\"cents\":5,\"placed\":\"2027-01-02T03:04:05Z\"}]");
    }

    @Test
    void aTopicsCodecWinsOverTheBrokers() {
        CodecFactory names = new CodecFactory() {
            @Override
            public <T> Codec<T> codecFor(TypeToken<T> type) {
                return Codec.of("text/x-type", payload -> type.toString().getBytes(UTF_8), body -> null);
            }
        };
        Topic<Integer> numbers = Topic.of("numbers", Integer.class);
        Topic<Integer> hex = numbers.codec(Codec.of(
                "text/x-hex",
                number -> Integer.toHexString(number).getBytes(UTF_8),
                body -> Integer.parseInt(new String(body, UTF_8), 16)));
        try (InMemoryBroker broker = InMemoryBroker.create(builder -> builder.codec(names))) {
            broker.publish(numbers, 255);
            broker.publish(hex, 255);

            assertThat(broker.messages(Topic.text("numbers")))
                    .extracting(message -> message.attribute("datacontenttype").orElseThrow() + " " + message.payload())
                    .containsExactly("text/x-type java.lang.Integer", "text/x-hex ff");
            assertThatThrownBy(() -> broker.published(numbers))
                    .isInstanceOf(CodecException.class)
                    .hasMessageContaining("returned null");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"cents\":1.5}",
                "{\"cents\":9223372036854775808}",
                "{\"cents\":1} x",
                "{\"cents\":\"1\"}",
                "null",
                ""
            })
    void aValueThatDoesNotFitIsDeadLetteredAtOnce(String body, InMemoryBroker broker) {
        broker.subscribe(Topic.of("orders", Order.class), "g", message -> {
            throw new AssertionError("Coerced into " + message.payload());
        });
        broker.publish(Topic.text("orders"), body);
        broker.drain();

        assertThat(broker.deadLetters("orders", "g").peek(5)).singleElement().satisfies(letter -> {
            assertThat(letter.reason()).contains("CodecException");
            assertThat(letter.body()).asString(UTF_8).isEqualTo(body);
        });
    }

    @Test
    void noHeaderChoosesAClass(InMemoryBroker broker) {
        PublishOptions hints = PublishOptions.defaults()
                .header("__TypeId__", "java.lang.ProcessBuilder")
                .attribute("type", "java.lang.ProcessBuilder");
        broker.publish(Topic.text("any"), "{\"@class\":\"java.lang.ProcessBuilder\"}", hints);

        assertThat(broker.published(Topic.of("any", Object.class)))
                .containsExactly(Map.of("@class", "java.lang.ProcessBuilder"));
    }

    @Test
    void changingAnArrayOnEitherSideChangesNothingStored(InMemoryBroker broker) {
        Topic<byte[]> raw = Topic.bytes("raw");
        broker.subscribe(raw, "g", message -> message.payload()[1] = 9);
        byte[] body = {1, 2};
        broker.publish(raw, body);
        body[0] = 9;
        broker.drain();

        assertThat(broker.published(raw).get(0)).containsExactly(1, 2);
    }
}
