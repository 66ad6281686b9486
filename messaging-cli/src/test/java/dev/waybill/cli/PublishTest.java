package dev.waybill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Codec;
import dev.waybill.EncodedMessage;
import dev.waybill.Endpoint;
import dev.waybill.Message;
import dev.waybill.Pull;
import dev.waybill.Topic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PublishTest extends MemoryCase {
    @Test
    void optionsReachEachMessage() {
        String body = "{\"id\": \"o-1\", \"customer\": 12345678901234567890, \"cents\": 0.10}";
        shell().reading(body)
                .run(
                        "publish orders --key-field customer --id-field id -H tenant=a=b --event-type placed --event-version 2")
                .ok();
        try (Pull<Message<String>> pull = broker.pull(Orders.TOPIC, "billing")) {
            Message<String> message = pull.next();
            assertThat(message.payload()).isEqualTo(body);
            assertThat(message.id()).isEqualTo("o-1");
            assertThat(message.key()).contains("12345678901234567890");
            assertThat(message.headers()).isEqualTo(Map.of("tenant", "a=b"));
            assertThat(Stream.of("type", "dataversion", "datacontenttype")
                            .flatMap(name -> message.attribute(name).stream()))
                    .containsExactly("placed", "2", "application/json");
        }
    }

    @Test
    void aDelayedMessageIsNotEarly() {
        orders(0);
        Stopwatch waiting = new Stopwatch();
        waybill("publish orders --data 1 --key k --delay 1s").ok();
        assertThat(waybill("consume orders --group billing --count 1").ok()).isEqualTo("1\n");
        assertThat(waiting.elapsed()).isGreaterThan(Duration.ofMillis(990));
    }

    @Test
    void aBadLineIsNamedAndTheRestCanFollow() {
        String input = "1\n\n2\n{oops\n3\n";
        assertThat(shell().reading(input).run("publish numbers").error(Exit.BAD_INPUT))
                .contains("waybill: Line 4: It is not valid JSON.")
                .endsWith("2 messages were published. To go on, add --from-line 4.\n");
        assertThat(shell().reading(input.replace("{oops", "4"))
                        .run("publish numbers --from-line 4 --json")
                        .ok())
                .isEqualTo("{\"topic\":\"numbers\",\"published\":2}\n");
        assertThat(waybill("consume numbers --group g --count 4").ok().lines())
                .containsExactlyInAnyOrder("1", "2", "3", "4");
    }

    @Test
    void aMessageThatTheBrokerRefusesStopsTheRestOfALongInput() {
        String input = "1\n".repeat(33_000) + "\"" + "x".repeat(2 << 20) + "\"\n2\n";
        assertThat(shell().reading(input).run("publish numbers --key k").error(Exit.FAILED))
                .contains("Line 33001: ", "33,000 messages were published. To go on, add --from-line 33001.");
    }

    @Test
    void consumedRecordsPublishAsTheSameMessages() {
        List<EncodedMessage> messages = awkward(Orders.TOPIC);
        broker.forwardAll(messages);
        String records = waybill("consume orders --from earliest --json --count " + messages.size())
                .ok();

        shell().reading(records).run("publish copy").ok();

        assertThat(broker.admin().describe("copy").keyed()).contains(true);
        assertThat(stored(broker, "copy", messages.size())).isEqualTo(awkward(Topic.bytes("copy")));
        assertThat(shell().reading(records).run("publish copy -H a=b").error(Exit.USAGE))
                .contains("It is a record");
    }

    @Test
    void onlyTheMarkMakesARecord() {
        String alike = "{\"id\":\"a\",\"headers\":{},\"payload\":{\"@waybill\":\"message/1\"}}";
        String marked = "{\"@waybill\":\"message/1\",\"id\":\"a\",\"payload\":1}";
        shell().reading(alike).run("publish docs -k k").ok();
        shell().reading(marked).run("publish docs -k k --format payloads").ok();
        assertThat(waybill("consume docs --from earliest -n 2").ok().lines()).containsExactly(alike, marked);
    }

    @Test
    void textRawAndTombstones() {
        shell().reading("\uFEFF a \r\n\nb")
                .run("publish things -k k --format TEXT")
                .ok();
        shell().reading("\uFEFF\r\n").run("publish things -k k --format raw").ok();
        waybill("publish things -k k --tombstone").ok();
        assertThat(stored(broker, "things", 4))
                .extracting(message -> message.body() == null ? null : new String(message.body(), UTF_8))
                .containsExactly(" a ", "b", "\uFEFF\r\n", null);
    }

    @Test
    void theKeyingComesFromTheBroker() {
        orders(0);
        broker.admin().declare(Topic.bytes("plain"));
        assertThat(waybill("publish orders -d 1").error(Exit.USAGE)).contains("is keyed. Add --key or --key-field");
        assertThat(waybill("publish plain -d 1 -k k").error(Exit.USAGE)).contains("is unkeyed");
        assertThat(waybill("publish orders -d {} --key-field c").error(Exit.BAD_INPUT))
                .contains("field \"c\"");
        assertThat(waybill("publish ordrs -d 1").error(Exit.OK)).contains("is new", "Did you mean \"orders\"?");
    }

    @Test
    void aRequestPrintsItsReplyOrWhyThereIsNone() {
        Endpoint<byte[], byte[]> echo = RequestCommand.endpoint("echo", Codec.bytes());
        broker.respond(echo, request -> {
            if (request.headers().containsKey("fail")) {
                throw new IllegalStateException("Out of stock");
            }
            return request.payload();
        });
        assertThat(waybill("request echo --timeout 1m -d '{\"a\": 1.10}'").ok()).isEqualTo("{\"a\": 1.10}\n");
        assertThat(waybill("request echo --timeout 1m --format text -d hi --json")
                        .ok())
                .isEqualTo("{\"text\":\"hi\"}\n");
        assertThat(waybill("request echo --timeout 1m -d 1 -H fail=1").error(Exit.FAILED))
                .contains("Out of stock");
        assertThat(waybill("request nobody -d 1 --timeout 50ms").error(Exit.TIMED_OUT))
                .contains("no reply");
        assertThat(shell().reading("1\n2").run("request echo").error(Exit.BAD_INPUT))
                .contains("exactly one");
    }
}
