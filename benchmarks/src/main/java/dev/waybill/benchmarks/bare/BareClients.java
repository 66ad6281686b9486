package dev.waybill.benchmarks.bare;

import dev.waybill.benchmarks.Contender;

/** Picks the bare client for a URL. */
public final class BareClients {
    private BareClients() {}

    /** Connects the vendor's client. */
    public static Contender open(String url) throws Exception {
        return switch (url.substring(0, url.indexOf(':'))) {
            case "kafka" -> new BareKafka(url);
            case "amqp" -> new BareRabbit(url);
            case "redis" -> new BareRedis(url);
            case "nats" -> new BareNats(url);
            case "Endpoint=sb" -> new BareServiceBus(url);
            case "pubsub" -> new BarePubSub(url);
            default ->
                throw new IllegalArgumentException(
                        "There is no bare client for that URL. Use --contenders=api,events.");
        };
    }
}
