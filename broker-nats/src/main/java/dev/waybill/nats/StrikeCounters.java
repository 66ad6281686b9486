package dev.waybill.nats;

import static io.nats.client.support.JsonValueUtils.readBase64;
import static io.nats.client.support.JsonValueUtils.readLong;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.spi.Strikes;
import io.nats.client.api.StreamConfiguration;
import io.nats.client.support.JsonValue;
import java.time.Duration;
import java.util.Optional;

/** Each counter is the one message on its subject. Where the stream has not been provisioned, nothing is counted. */
final class StrikeCounters implements Strikes {
    static final String STREAM = "waybill+strikes";

    private final Links links;

    StrikeCounters(Links links) {
        this.links = links;
    }

    static StreamConfiguration.Builder configuration() {
        return StreamConfiguration.builder()
                .description("waybill: strikes")
                .subjects(STREAM + ".*")
                .maxMessagesPerSubject(1)
                .maxAge(Duration.ofDays(1));
    }

    @Override
    public int strikes(String name) {
        return counter(links.awaitApi(), name)
                .map(message -> Integer.parseInt(new String(readBase64(message, "data"), UTF_8)))
                .orElse(0);
    }

    @Override
    public void addStrike(String name) {
        byte[] count = Integer.toString(strikes(name) + 1).getBytes(UTF_8);
        var unused = Faults.find(links.awaitApi().store(STREAM + "." + name, null, count));
    }

    @Override
    public void clearStrikes(String name) {
        Api api = links.api(links.up());
        counter(api, name).ifPresent(message -> Faults.await(api.deleteMessage(STREAM, readLong(message, "seq", 0))));
    }

    private static Optional<JsonValue> counter(Api api, String name) {
        return Faults.find(api.lastMessage(STREAM, STREAM + "." + name));
    }
}
