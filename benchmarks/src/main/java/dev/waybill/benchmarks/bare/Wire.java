package dev.waybill.benchmarks.bare;

import dev.waybill.benchmarks.Order;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.json.JsonMapper;

/** The body and the id that Waybill would send, made as cheaply as an application could. */
final class Wire {
    static final String SPEC_VERSION = "1.0";
    static final String SOURCE = "waybill";
    static final String CONTENT_TYPE = "application/json";

    private static final JsonMapper MAPPER = new JsonMapper();
    private static final ObjectWriter WRITER = MAPPER.writerFor(Order.class);
    private static final ObjectReader READER = MAPPER.readerFor(Order.class);

    private Wire() {}

    static byte[] encode(Order order) {
        return WRITER.writeValueAsBytes(order);
    }

    static Order decode(byte[] body) {
        return READER.readValue(body);
    }

    /** As long as a UUIDv7, and no dearer. */
    static String id() {
        return new UUID(
                        System.currentTimeMillis() << 16,
                        ThreadLocalRandom.current().nextLong())
                .toString();
    }
}
