package dev.waybill.jdbc;

import static java.util.stream.Collectors.joining;

import dev.waybill.Compression;
import dev.waybill.EncodedMessage;
import dev.waybill.Header;
import dev.waybill.Topic;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Messages full of what SQL, the packing of headers or a character set might trip on. */
final class RandomMessages {
    private static final List<String> PIECES =
            List.of("a", "A", " ", "+", "%", "%41", "&", "=", "'", "\\", "?", "\0", "\n", "é", "😀");

    private static final List<Compression> COMPRESSIONS = List.of(Compression.values());

    private final Random random;

    private RandomMessages(long seed) {
        random = new Random(seed);
    }

    static List<EncodedMessage> of(long seed, int count) {
        return Stream.generate(new RandomMessages(seed)::message).limit(count).toList();
    }

    private EncodedMessage message() {
        List<Header> headers = Stream.generate(() -> new Header(text(), bytes()))
                .limit(random.nextInt(4))
                .toList();
        return new EncodedMessage(topic(), text(), bytes(), bytes(), headers);
    }

    private Topic<?> topic() {
        Topic<?> topic = Topic.bytes("t" + random.nextInt(3)).partitions(1 + random.nextInt(20));
        topic = random.nextBoolean() ? topic.keyed() : topic;
        topic = random.nextBoolean() ? topic.compression(COMPRESSIONS.get(random.nextInt(COMPRESSIONS.size()))) : topic;
        return random.nextBoolean() ? topic.allowingNoSubscribers() : topic;
    }

    private String text() {
        return random.ints(1 + random.nextInt(6), 0, PIECES.size())
                .mapToObj(PIECES::get)
                .collect(joining());
    }

    private byte[] bytes() {
        byte[] bytes = new byte[random.nextInt(8)];
        random.nextBytes(bytes);
        return random.nextInt(5) == 0 ? null : bytes;
    }
}
