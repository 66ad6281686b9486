package dev.waybill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.EncodedMessage;
import dev.waybill.Header;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.Pull;
import dev.waybill.PullOptions;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;

/** Tests that run commands in this JVM, against a memory broker of their own. */
abstract class MemoryCase {
    final String url = "memory://" + UUID.randomUUID();
    final MessageBroker broker = MessageBroker.connect(url);

    @AfterEach
    void close() {
        broker.close();
    }

    TestShell shell() {
        return new TestShell(url);
    }

    Outcome waybill(String line) {
        return shell().run(line);
    }

    /** The topic of orders, with the group billing and that many messages. */
    void orders(int count) {
        broker.admin().declare(Orders.TOPIC, "billing");
        Orders.publish(broker, 0, count);
    }

    long lag(String group) {
        return broker.admin().lag("orders", group).total().orElseThrow();
    }

    /** What a topic holds, as it is stored. */
    static List<EncodedMessage> stored(MessageBroker broker, String name, int count) {
        SubscribeOptions all =
                SubscribeOptions.broadcast().startAt(StartAt.earliest()).behavior(new AsStored());
        Topic<byte[]> topic =
                Inventory.bytes(name, broker.admin().describe(name).keyed().orElseThrow());
        try (Pull<Message<byte[]>> pull = broker.pull(topic, all, PullOptions.defaults())) {
            return pull.stream().limit(count).map(AsStored::of).toList();
        }
    }

    /** Messages that only an exact copy keeps whole. */
    static List<EncodedMessage> awkward(Topic<?> topic) {
        byte[] binary = {0, (byte) 0xFF, '\n', (byte) 0xC3};
        Header id = Header.of("ce_id", "odd");
        Function<String, byte[]> utf8 = text -> text.getBytes(UTF_8);
        return List.of(
                new EncodedMessage(
                        topic, "odd", binary, binary, List.of(id, new Header("h", binary), new Header("h", null))),
                new EncodedMessage(topic, "odd", binary, null, List.of(id)),
                new EncodedMessage(topic, "odd", binary, new byte[0], List.of(id, Header.of("note", "caf\u00e9\n"))),
                new EncodedMessage(topic, "odd", binary, utf8.apply("{ \"n\" : 1.10e400 }"), List.of(id)),
                new EncodedMessage(topic, "odd", binary, utf8.apply("{\r\n}\n"), List.of(id)),
                new EncodedMessage(
                        topic,
                        "odd",
                        binary,
                        utf8.apply("{no event"),
                        List.of(id, Header.of("content-type", "application/cloudevents+json"))));
    }
}
