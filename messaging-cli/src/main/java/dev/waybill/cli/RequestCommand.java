package dev.waybill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.Codec;
import dev.waybill.Endpoint;
import dev.waybill.Header;
import dev.waybill.RequestOptions;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "request",
        header = "Send one request, and print the reply.",
        footer = {
            "  waybill request quotes --data '{\"sku\":\"a-1\"}'",
            "  waybill request quotes question.json --timeout 30s"
        })
final class RequestCommand extends SendingTask {
    @Parameters(index = "0", paramLabel = "ENDPOINT", converter = Values.Name.class, description = "The endpoint.")
    String name = "";

    @Option(names = "--timeout", paramLabel = "DURATION", description = "How long to wait for the reply. Default: 5s.")
    Optional<Duration> timeout = Optional.empty();

    static Endpoint<byte[], byte[]> endpoint(String name, Codec<byte[]> requests) {
        return Endpoint.of(name, byte[].class, byte[].class).codecs(requests, Codec.bytes());
    }

    @Override
    public void run(Session session) throws IOException {
        RequestOptions options = timeout.map(RequestOptions.defaults()::timeout).orElseGet(RequestOptions::defaults);
        for (Header header : headers) {
            options = options.header(header.name(), header.text());
        }
        Endpoint<byte[], byte[]> endpoint = endpoint(name, codec());
        byte[] question = question(session);
        show(session.connect().request(endpoint, question, options), session.screen());
    }

    private byte[] question(Session session) throws IOException {
        try (InputStream stream = open(session)) {
            Input input = read(stream, List.of());
            Input.Item only = input.next();
            if (only == null || input.next() != null) {
                throw Failure.badInput("There must be exactly one value.");
            }
            return only.body();
        } catch (Failure e) {
            throw e.exit() == Exit.BAD_INPUT ? e.at("The request") : e;
        }
    }

    private static void show(byte[] reply, Screen screen) {
        Optional<String> text = Bodies.text(reply);
        if (!screen.wantsJson()) {
            screen.data(screen.isTerminal() ? Bodies.readable(reply).getBytes(UTF_8) : reply);
        } else if (text.isPresent() && Json.isValue(reply)) {
            screen.data(Json.compact(reply));
        } else {
            screen.json(text.isPresent() ? Map.of("text", text.get()) : Map.of("base64", reply));
        }
    }
}
