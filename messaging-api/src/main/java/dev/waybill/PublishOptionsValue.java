package dev.waybill;

import dev.waybill.spi.Text;
import java.util.Map;
import java.util.Optional;

record PublishOptionsValue(
        Optional<String> id,
        Optional<String> key,
        Map<String, String> headers,
        Map<String, String> attributes,
        Optional<String> correlationId,
        Optional<String> causationId)
        implements PublishOptions {

    static final PublishOptions DEFAULTS = new PublishOptionsValue(
            Optional.empty(), Optional.empty(), Map.of(), Map.of(), Optional.empty(), Optional.empty());

    @Override
    public PublishOptions id(String value) {
        return new PublishOptionsValue(
                Optional.of(Rules.id("id", value)), key, headers, attributes, correlationId, causationId);
    }

    @Override
    public PublishOptions key(String value) {
        return new PublishOptionsValue(id, Optional.of(value), headers, attributes, correlationId, causationId);
    }

    @Override
    public PublishOptions header(String name, String value) {
        return new PublishOptionsValue(
                id, key, Rules.withHeader(headers, name, value), attributes, correlationId, causationId);
    }

    @Override
    public PublishOptions attribute(String name, String value) {
        return new PublishOptionsValue(
                id, key, headers, Rules.withAttribute(attributes, name, value), correlationId, causationId);
    }

    @Override
    public PublishOptions correlationId(String value) {
        return new PublishOptionsValue(
                id, key, headers, attributes, Optional.of(Rules.id("correlation id", value)), causationId);
    }

    @Override
    public PublishOptions causedBy(Message<?> cause) {
        return new PublishOptionsValue(
                id,
                key,
                headers,
                attributes,
                correlationId.or(() -> Optional.of(cause.correlationId())),
                Optional.of(cause.id()));
    }

    @Override
    public String toString() {
        return "PublishOptions[id=" + id.map(Text::quote).orElse("fresh") + ", headers=" + headers.keySet() + "]";
    }
}
