package dev.waybill.testservers.servicebus;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** As much of HTTP/1.1 as the administration client uses. The JDK's server cannot share a port with AMQP. */
final class HttpConnection implements Conversation {
    private static final int MAX_REQUEST_BYTES = 1 << 20;
    private static final Pattern REQUEST_LINE = Pattern.compile("([A-Z]+) (\\S+) HTTP/1\\.1");

    /** A request, whose headers are found in any letter case. */
    record Request(String method, URI uri, Map<String, String> headers, String body) {}

    record Response(int status, String xml) {}

    private final Function<Request, Response> api;
    /** One character for each byte. */
    private final StringBuilder input = new StringBuilder();

    private final Deque<ByteBuffer> output = new ArrayDeque<>();
    private boolean over;

    HttpConnection(Function<Request, Response> api) {
        this.api = api;
    }

    @Override
    public void receive(ByteBuffer bytes) {
        input.append(ISO_8859_1.decode(bytes));
        try {
            for (Request request; !over && (request = next()) != null; ) {
                respond(api.apply(request));
            }
        } catch (IllegalArgumentException malformed) {
            over = true;
            respond(new Response(400, ""));
        }
    }

    /** The next request, or null if it has not all come. */
    private @Nullable Request next() {
        if (input.length() > MAX_REQUEST_BYTES) {
            throw new IllegalArgumentException("The request is too long.");
        }
        int blankLine = input.indexOf("\r\n\r\n");
        if (blankLine < 0) {
            return null;
        }
        List<String> lines = input.substring(0, blankLine).lines().toList();
        Matcher start = REQUEST_LINE.matcher(lines.isEmpty() ? "" : lines.get(0));
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        lines.stream()
                .skip(1)
                .map(line -> line.split(":", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> headers.put(pair[0], pair[1].strip()));
        int length = Integer.parseInt(headers.getOrDefault("Content-Length", "0"));
        if (!start.matches() || length < 0 || length > MAX_REQUEST_BYTES || headers.containsKey("Transfer-Encoding")) {
            throw new IllegalArgumentException("This is not an HTTP/1.1 request of a known length.");
        }
        int bodyAt = blankLine + 4;
        if (input.length() < bodyAt + length) {
            return null;
        }
        String body = new String(input.substring(bodyAt, bodyAt + length).getBytes(ISO_8859_1), UTF_8);
        input.delete(0, bodyAt + length);
        return new Request(start.group(1), URI.create(start.group(2)), headers, body);
    }

    private void respond(Response response) {
        String head = "HTTP/1.1 " + response.status() + " \r\nContent-Type: application/"
                + (response.status() < 400 ? "atom+xml" : "xml") + "; charset=utf-8\r\nContent-Length: "
                + response.xml().getBytes(UTF_8).length + "\r\n\r\n";
        output.add(UTF_8.encode(head + response.xml()));
    }

    @Override
    public ByteBuffer output() {
        return output.isEmpty() ? ByteBuffer.allocate(0) : output.getFirst().duplicate();
    }

    @Override
    public void sent(int bytes) {
        ByteBuffer first = output.getFirst();
        if (!first.position(first.position() + bytes).hasRemaining()) {
            output.removeFirst();
        }
    }

    @Override
    public boolean isOver() {
        return over;
    }
}
