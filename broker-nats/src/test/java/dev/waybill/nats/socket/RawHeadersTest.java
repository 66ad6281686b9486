package dev.waybill.nats.socket;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class RawHeadersTest {
    private static final String DECOY = "\r\nHMSG a 1 $JS.ACK.s.c 2 3\r\n";

    /** What the server sends, and what the client must see. */
    private static final List<List<String>> OPERATIONS = List.of(
            List.of("HMSG a 1 $JS.ACK.s.c.1 2 3\r\nhhb\r\n", "MSG a 1 $JS.ACK.s.c.1|2 3\r\nhhb\r\n"),
            same("PING\r\n"),
            same("-ERR 'HMSG a 1 $JS.ACK.s.c 2 3'\r\n"),
            same("HMSG $JS.ACK.s.c 1 2 3\r\nhhb\r\n"),
            same("HMSG a 1  2 2\r\nhh\r\n"),
            same("HMSG a 1 _INBOX.x 2 3\r\nhhb\r\n"),
            same("MSG a 1 $JS.ACK.s.c.1 0\r\n\r\n"),
            same("MSG a 1 " + DECOY.length() + "\r\n" + DECOY + "\r\n"),
            same("MSG a 1 70000\r\n" + "\n".repeat(70_000) + "\r\n"));

    @Test
    void rewritesStoredMessagesOnlyHoweverTheBytesAreSplit() throws Exception {
        Random random = new Random(1);
        for (int run = 0; run < 200; run++) {
            List<List<String>> chosen = random.ints(10, 0, OPERATIONS.size())
                    .mapToObj(OPERATIONS::get)
                    .toList();
            InputStream server = new ByteArrayInputStream(side(chosen, 0).getBytes(ISO_8859_1));
            int largest = 1 << (1 + random.nextInt(17));
            RawHeaders filter = new RawHeaders((target, offset, length) ->
                    server.read(target, offset, Math.min(length, 1 + random.nextInt(largest))));

            ByteArrayOutputStream seen = new ByteArrayOutputStream();
            byte[] chunk = new byte[largest + 3];
            for (int count; (count = filter.read(chunk, 3, 1 + random.nextInt(largest))) >= 0; ) {
                seen.write(chunk, 3, count);
            }

            assertThat(seen.toString(ISO_8859_1)).isEqualTo(side(chosen, 1));
        }
    }

    private static List<String> same(String operation) {
        return List.of(operation, operation);
    }

    private static String side(List<List<String>> operations, int index) {
        return operations.stream().map(pair -> pair.get(index)).collect(Collectors.joining());
    }
}
