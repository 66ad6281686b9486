package dev.waybill.rabbitmq;

import dev.waybill.spi.Planner;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportProvider;
import dev.waybill.spi.TransportSettings;
import java.util.Set;

/** Opens {@code amqp://} and {@code amqps://} URLs. Applications do not call it. */
public final class RabbitProvider implements TransportProvider {

    /** For {@link java.util.ServiceLoader}. */
    public RabbitProvider() {}

    @Override
    public Set<String> schemes() {
        return Set.of("amqp", ClientSettings.TLS_SCHEME);
    }

    @Override
    public Set<String> options() {
        return Set.of(ClientSettings.CA_FILE, Topics.MAX_MESSAGE_BYTES, Groups.CONSUMER_TIMEOUT);
    }

    @Override
    public Transport open(TransportSettings settings) {
        return RabbitTransport.open(settings);
    }

    @Override
    public Planner planner(TransportSettings settings) {
        return new RabbitPlanner(settings::isBound);
    }
}
