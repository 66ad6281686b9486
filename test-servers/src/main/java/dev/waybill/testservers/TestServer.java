package dev.waybill.testservers;

import dev.waybill.testservers.servicebus.ServiceBusServer;
import java.util.Locale;

/**
 * A throwaway broker. Its processes and its data go when it is closed, or when this JVM ends in any way. It needs a
 * POSIX shell.
 */
public interface TestServer extends AutoCloseable {
    /**
     * Starts a broker by name, such as {@code kafka}, and blocks until it is ready.
     *
     * @throws IllegalArgumentException if there is no such broker
     */
    static TestServer start(String broker, Tuning tuning) {
        return switch (broker.strip().toLowerCase(Locale.ROOT)) {
            case "kafka" -> KafkaServer.start(tuning);
            case "rabbitmq" -> RabbitServer.start(tuning);
            case "nats" -> NatsServer.start(tuning);
            case "redis" -> RedisServer.start(tuning);
            case "pubsub" -> PubSubServer.start(tuning);
            case "servicebus" -> ServiceBusServer.start(tuning);
            default ->
                throw new IllegalArgumentException("There is no server for '" + broker
                        + "'. Choose from: kafka, rabbitmq, nats, redis, pubsub, servicebus");
        };
    }

    /** The URL that Waybill connects with. It survives a restart. */
    String url();

    /** Ends it with SIGKILL, and blocks until it is gone. Its data stays. */
    void kill();

    /** Kills it if it runs, starts it on the same ports and data, and blocks until it is ready. */
    void restart();

    /** Kills it and removes its data. It may be repeated. */
    @Override
    void close();

    /** What a server is set up for. */
    enum Tuning {
        /** Starting soon and using little, for tests. */
        QUICK_START,
        /** Running as it would in production, for benchmarks. */
        FULL_SPEED
    }
}
