package dev.waybill.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.pubsub.v1.PubsubMessage;
import dev.waybill.Header;
import dev.waybill.pubsub.MessageFormat.Plain;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Frame;
import dev.waybill.spi.TransportException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The stored format, and the service's limits on it, which the emulator does not enforce. */
class FormatTest {
    private static final Header ID = Header.of("ce_id", "1");
    private static final byte[] BODY = {1};

    @Test
    void messageIsPinned() {
        List<Header> headers = List.of(ID, Header.of("city", "Köln"), Header.of("google", "x"));

        PubsubMessage keyed = MessageFormat.write(new Plain(bytes("c-7"), BODY, headers), "c-7");
        PubsubMessage unordered = MessageFormat.write(new Plain(bytes("c-7"), BODY, List.of(ID)), "");

        assertThat(keyed.getOrderingKey()).isEqualTo("c-7");
        assertThat(keyed.getAttributesMap())
                .isEqualTo(Map.of("ce-id", "1", "city", "Köln", "waybill-packed", "google=x"));
        assertThat(unordered.getAttributesMap()).isEqualTo(Map.of("ce-id", "1", "ce-partitionkey", "c-7"));
        assertThat(MessageFormat.orderingKey(new byte[0])).isEqualTo("waybill-e3b0c44298fc1c14");
    }

    @Test
    void overflowIsPinnedAndTakesOnlyWhatIsTooLong() {
        List<Header> headers = List.of(ID, Header.of("fits", "x".repeat(1024)), Header.of("jw", "x".repeat(1025)));

        Map<String, String> attributes =
                MessageFormat.write(new Plain(null, BODY, headers), "").getAttributesMap();

        assertThat(attributes).containsOnlyKeys("ce-id", "fits", "waybill-overflow-0", "waybill-overflow-1");
        assertThat(Base64.getDecoder()
                        .decode(attributes.get("waybill-overflow-0") + attributes.get("waybill-overflow-1")))
                .startsWith(0, 0, 0, 2, 'j', 'w', 0, 0, 4, 1, 'x')
                .hasSize(4 + 2 + 4 + 1025);
    }

    @Test
    void anyFrameWithinWaybillsLimitsFitsAsADeadLetter() {
        Random random = new Random(1);
        List<String> stems = List.of("h", "goog", "ce-", "ce_x", "waybill-overflow-", "n".repeat(120));
        for (int round = 0; round < 300; round++) {
            List<Header> headers = new ArrayList<>(List.of(ID));
            int count = 1 + random.nextInt(90);
            int stem = random.nextInt(stems.size());
            for (int i = 0, left = round % 3 == 0 ? 500 : 48 << 10; i < count; i++) {
                int size = i == count - 1 ? left : random.nextInt(Math.min(left, 2 * left / (count - i)) + 1);
                left -= size;
                String name = stems.get(random.nextInt(stem + 1)) + random.nextInt(200);
                headers.add(new Header(name, value(random, size, round)));
            }
            byte[] key = value(random, random.nextBoolean() ? random.nextInt(4) : 1020 + random.nextInt(8), round);
            Plain frame = new Plain(key, value(random, random.nextInt(3), round), headers);

            PubsubMessage message = MessageFormat.write(frame, round % 5 == 0 ? "" : MessageFormat.orderingKey(key));
            Frame read = MessageFormat.read(message);

            assertThat(message.getOrderingKeyBytes().size()).isLessThanOrEqualTo(1024);
            assertThat(message.getAttributesMap())
                    .hasSizeLessThanOrEqualTo(100)
                    .containsKey("ce-id")
                    .allSatisfy((name, value) -> {
                        assertThat(name.toLowerCase(Locale.ROOT))
                                .doesNotStartWith("goog")
                                .hasSizeBetween(1, 256);
                        assertThat(bytes(value).length).isLessThanOrEqualTo(1024);
                    });
            assertThat(read.key()).isEqualTo(key);
            assertThat(read.body()).isEqualTo(frame.body());
            assertThat(read.headers().stream().collect(groupingBy(Header::name)))
                    .isEqualTo(headers.stream().collect(groupingBy(Header::name)));
        }
    }

    @Test
    void whatTheServiceWouldRefuseNeverJoinsABatch() {
        assertThatThrownBy(() ->
                        MessageFormat.write(new Plain(null, BODY, List.of(new Header("h", new byte[80_000]))), ""))
                .isInstanceOf(TransportException.class)
                .hasMessageContaining("100 attributes");
        assertThatThrownBy(() -> MessageFormat.write(new Plain(null, new byte[0], List.of()), ""))
                .isInstanceOf(TransportException.class);
    }

    @Test
    void overflowThatIsNoneStaysAHeader() {
        for (String junk : List.of("not base64!", "AAAA", "f////w==", "/////g==")) {
            PubsubMessage message = PubsubMessage.newBuilder()
                    .putAttributes("waybill-overflow-0", junk)
                    .build();

            assertThat(MessageFormat.read(message).headers()).contains(Header.of("waybill-overflow-0", junk));
        }
    }

    @Test
    void namesAreLegalAndOneToOne() {
        Names names = new Names("p", name -> false);
        List<String> parts = List.of("a", "wb", "goog", "1", ".", "private", "x".repeat(125));
        Random random = new Random(2);
        Map<String, List<String>> owners = new HashMap<>();
        for (int round = 0; round < 20_000; round++) {
            List<String> pair = IntStream.range(0, 2)
                    .mapToObj(i -> String.join(
                            "",
                            random.ints(1 + random.nextInt(2), 0, parts.size())
                                    .mapToObj(parts::get)
                                    .toList()))
                    .toList();
            Destination topic = new Destination(pair.get(0), Destination.Kind.TOPIC, false, 1);
            String subscription = names.subscription(topic, pair.get(1));

            assertThat(List.of(names.topic(topic), subscription, names.privateSubscription(topic)))
                    .allMatch(name -> Names.id(name).matches("(?!goog)[a-zA-Z][\\w.~-]{2,254}"));
            assertThat(Names.isPrivate(subscription)).isFalse();
            assertThat(Names.isPrivate(names.privateSubscription(topic))).isTrue();
            assertThat(owners.computeIfAbsent(subscription, name -> pair)).isEqualTo(pair);
            assertThat(owners.computeIfAbsent(names.topic(topic), name -> pair.subList(0, 1)))
                    .containsExactly(pair.get(0));
        }
    }

    private static byte[] value(Random random, int size, int round) {
        byte[] value = bytes("%".repeat(size));
        if (round % 2 == 0) {
            random.nextBytes(value);
        }
        return random.nextInt(30) == 0 ? null : value;
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
