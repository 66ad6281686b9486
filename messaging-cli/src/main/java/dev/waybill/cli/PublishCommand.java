package dev.waybill.cli;

import dev.waybill.Codec;
import dev.waybill.EncodedMessage;
import dev.waybill.MessageBroker;
import dev.waybill.PublishOptions;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "publish",
        header = "Publish JSON Lines from a file or standard input, or one value.",
        description = "A record that consume --json wrote is published as the message it holds, with its id, key and"
                + " headers. A missing topic is created, keyed if the first message has a key.",
        footer = {
            "  waybill publish orders orders.jsonl --key-field customer",
            "  waybill publish orders --data '{\"id\":\"o-1\"}' --key c-7 --header tenant=acme --delay 5m",
            "  waybill publish orders placed.jsonl --key-field customer --event-type placed --event-version 2",
            "  waybill publish images photo.png --format raw --content-type image/png"
        })
final class PublishCommand extends SendingTask {
    @Parameters(index = "0", paramLabel = "TOPIC", converter = Values.Name.class, description = "The topic.")
    String name = "";

    @Mixin
    Stamps stamps = new Stamps();

    @Option(names = "--tombstone", description = "Publish no body, to say that --key is deleted.")
    boolean tombstone;

    @Option(
            names = "--from-line",
            paramLabel = "N",
            converter = Values.Positive.class,
            description = "Start at that line, to go on after a failure.")
    Optional<Integer> fromLine = Optional.empty();

    @Override
    public void run(Session session) throws IOException {
        PublishOptions common = stamps.common(headers, format);
        if (tombstone) {
            publishTombstone(session, common);
            return;
        }
        try (InputStream stream = open(session)) {
            Input input = read(stream, stamps.fields());
            if (input.hasLines() ? stamps.id.isPresent() : fromLine.isPresent()) {
                throw Failure.usage(
                        input.hasLines()
                                ? "--id would give every message the same id. Use --id-field, or --data."
                                : "--from-line needs an input of lines.");
            }
            if (fromLine.isPresent()) {
                input.skipTo(fromLine.get());
            }
            report(session, publishAll(session, input, common));
        }
    }

    private void publishTombstone(Session session, PublishOptions options) {
        if (stamps.key.isEmpty() || data.isPresent() || file.isPresent()) {
            throw Failure.usage("A tombstone has a --key, and no FILE or --data.");
        }
        MessageBroker broker = session.connect();
        broker.publishTombstone(new Target(broker, name, Codec.bytes(), session.screen()).forPayload(true), options);
        report(session, 1);
    }

    private void report(Session session, long count) {
        session.screen()
                .result(
                        "Published " + Screen.count(count, "message") + " to " + name + ".",
                        Row.of("topic", name).and("published", count));
    }

    private long publishAll(Session session, Input input, PublishOptions common) {
        MessageBroker broker = session.connect();
        Target target = new Target(broker, name, codec(), session.screen());
        Sends sends = new Sends(input, item -> encode(broker, target, item, common));
        Stopwatch running = new Stopwatch();
        boolean typed = file.isEmpty() && session.shell().isTerminal(Shell.Standard.IN);
        Supplier<String> status = () -> "Sent %s, %s a second"
                .formatted(Screen.count(sends.sent(), "message"), Table.text(sends.sent() / running.seconds()));
        try (Progress progress = typed ? null : session.screen().progress(status)) {
            return sends.sendTo(broker);
        }
    }

    private EncodedMessage encode(MessageBroker broker, Target target, Input.Item item, PublishOptions common) {
        if (!item.isRecord()) {
            PublishOptions options = stamps.of(item, common);
            return broker.encode(target.forPayload(options.key().isPresent()), item.body(), options);
        }
        if (!common.equals(PublishOptions.defaults()) || !stamps.fields().isEmpty() || contentType.isPresent()) {
            throw Failure.usage("It is a record, which brings its own id, key and headers, and takes no option that"
                    + " sets any. To publish its payload afresh, pass it through: jq -c .payload");
        }
        return Records.read(item.body(), target::forRecord);
    }
}
