package dev.waybill.cli;

import dev.waybill.Header;
import dev.waybill.PublishOptions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;

/** What {@code publish} puts on each payload. */
final class Stamps {
    @Option(
            names = {"-k", "--key"},
            paramLabel = "KEY",
            description = "Every message's key.")
    Optional<String> key = Optional.empty();

    @Option(
            names = "--key-field",
            paramLabel = "FIELD",
            converter = FieldPath.class,
            description = "Take each key from a field: customer, order.customer or /order/customer.")
    Optional<Json.Field> keyField = Optional.empty();

    @Option(names = "--id", paramLabel = "ID", description = "The id of a single message.")
    Optional<String> id = Optional.empty();

    @Option(
            names = "--id-field",
            paramLabel = "FIELD",
            converter = FieldPath.class,
            description = "Take each id from a field, so that consumers can spot a repeat.")
    Optional<Json.Field> idField = Optional.empty();

    @Option(names = "--delay", paramLabel = "DURATION", description = "Deliver that much later, such as 10m.")
    Optional<Duration> delay = Optional.empty();

    @Option(names = "--ttl", paramLabel = "DURATION", description = "Expire after that long.")
    Optional<Duration> ttl = Optional.empty();

    @Option(
            names = {"--event-type", "--type"},
            paramLabel = "TYPE",
            description = "Publish integration events, such as order.placed.")
    Optional<String> eventType = Optional.empty();

    @Option(
            names = "--event-version",
            paramLabel = "N",
            converter = Values.Positive.class,
            description = "The event type's version.")
    Optional<Integer> eventVersion = Optional.empty();

    static final class FieldPath implements ITypeConverter<Json.Field> {
        @Override
        public Json.Field convert(String text) {
            return Json.Field.parse(text);
        }
    }

    List<Json.Field> fields() {
        return Stream.concat(keyField.stream(), idField.stream()).toList();
    }

    /** The options that all messages share. */
    PublishOptions common(List<Header> headers, Input.Format format) {
        if ((key.isPresent() && keyField.isPresent()) || (id.isPresent() && idField.isPresent())) {
            throw Failure.usage("A key or an id is either given or taken from a field. Remove one of the two options.");
        }
        if (!fields().isEmpty() && !format.isJson()) {
            throw Failure.usage("Only JSON has fields. Use --key or --id.");
        }
        if (eventType.isPresent() != eventVersion.isPresent()) {
            throw Failure.usage("An event needs both --event-type and --event-version.");
        }
        PublishOptions options = PublishOptions.defaults();
        for (Header header : headers) {
            options = options.header(header.name(), header.text());
        }
        options = key.map(options::key).orElse(options);
        options = id.map(options::id).orElse(options);
        options = delay.map(options::delay).orElse(options);
        options = ttl.map(options::ttl).orElse(options);
        return eventType.isEmpty()
                ? options
                : options.attribute("type", eventType.get())
                        .attribute("dataversion", eventVersion.orElseThrow().toString());
    }

    /** The options of one message. */
    PublishOptions of(Input.Item item, PublishOptions common) {
        PublishOptions keyed = keyField.isPresent() ? common.key(value(item, keyField.get(), "key")) : common;
        return idField.isPresent() ? keyed.id(value(item, idField.get(), "id")) : keyed;
    }

    private static String value(Input.Item item, Json.Field field, String purpose) {
        String text = item.field(field);
        if (text == null || text.isEmpty()) {
            throw Failure.badInput("It has no text or number in the field " + field + " to take as its " + purpose + "."
                    + (item.body()[0] == '[' ? " An array is one message. Split it with: jq -c '.[]'" : ""));
        }
        return text;
    }
}
