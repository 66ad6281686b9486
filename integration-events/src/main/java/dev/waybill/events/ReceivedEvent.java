package dev.waybill.events;

import dev.waybill.EncodedMessage;
import dev.waybill.Message;
import dev.waybill.Position;
import dev.waybill.spi.Text;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

record ReceivedEvent<T>(
        Message<?> message, EventType<T> contract, T payload, int publishedVersion, OptionalLong aggregateVersion)
        implements IntegrationEvent<T> {

    /** The message that the engine knows an event by. */
    static Message<?> carrier(Message<?> event) {
        return event instanceof ReceivedEvent<?> received ? received.message() : event;
    }

    @Override
    public String type() {
        return contract.name();
    }

    @Override
    public int version() {
        return contract.version();
    }

    @Override
    public Optional<String> aggregateId() {
        return message.attribute(Envelope.AGGREGATE_ID);
    }

    @Override
    public Optional<String> attribute(String name) {
        return message.attribute(name);
    }

    @Override
    public String id() {
        return message.id();
    }

    @Override
    public Optional<String> key() {
        return message.key();
    }

    @Override
    public Map<String, String> headers() {
        return message.headers();
    }

    @Override
    public int attempt() {
        return message.attempt();
    }

    @Override
    public Instant time() {
        return message.time();
    }

    @Override
    public String correlationId() {
        return message.correlationId();
    }

    @Override
    public Optional<String> causationId() {
        return message.causationId();
    }

    @Override
    public String topic() {
        return message.topic();
    }

    @Override
    public Optional<String> group() {
        return message.group();
    }

    @Override
    public Optional<Position> position() {
        return message.position();
    }

    @Override
    public EncodedMessage encoded() {
        return message.encoded();
    }

    /** Leaves out the payload, which may be confidential. */
    @Override
    public String toString() {
        return contract + " event " + Text.quote(id());
    }
}
