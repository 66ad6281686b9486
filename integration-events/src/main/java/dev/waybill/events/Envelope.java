package dev.waybill.events;

import static dev.waybill.spi.Text.quote;

import dev.waybill.InvalidMessageException;
import dev.waybill.PublishOptions;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The CloudEvents attributes that make a message an event.
 *
 * @param fixed options with the attributes that every event of the type has
 */
record Envelope<T>(
        PublishOptions fixed,
        @Nullable Function<? super T, String> aggregateId,
        @Nullable ToLongFunction<? super T> aggregateVersion) {

    static final String TYPE = "type";
    static final String VERSION = "dataversion";
    static final String AGGREGATE_ID = "aggregateid";
    static final String AGGREGATE_VERSION = "aggregateversion";

    static <T> Envelope<T> of(String name, int version) {
        return new Envelope<>(
                PublishOptions.defaults().attribute(TYPE, name).attribute(VERSION, Integer.toString(version)),
                null,
                null);
    }

    /** The publisher's options, with this envelope's attributes added. */
    PublishOptions seal(T payload, PublishOptions given) {
        PublishOptions options = given.equals(PublishOptions.defaults()) ? fixed : withFixed(given);
        if (aggregateId != null && !given.attributes().containsKey(AGGREGATE_ID)) {
            String id = aggregateId.apply(payload);
            if (id == null) {
                throw new InvalidMessageException("The aggregate id of this "
                        + fixed.attributes().get(TYPE) + " event is null. Give every event one.");
            }
            options = options.attribute(AGGREGATE_ID, id);
        }
        String version = given.attributes().get(AGGREGATE_VERSION);
        if (version != null) {
            requireWhole(version);
        } else if (aggregateVersion != null) {
            options = options.attribute(AGGREGATE_VERSION, Long.toString(aggregateVersion.applyAsLong(payload)));
        }
        return options;
    }

    private PublishOptions withFixed(PublishOptions given) {
        PublishOptions options = given;
        for (Map.Entry<String, String> attribute : fixed.attributes().entrySet()) {
            if (given.attributes().containsKey(attribute.getKey())) {
                throw new InvalidMessageException("The event's type sets the attribute " + quote(attribute.getKey())
                        + ". Leave it out of the options.");
            }
            options = options.attribute(attribute.getKey(), attribute.getValue());
        }
        return options;
    }

    /** Every consumer would reject the event otherwise. */
    private static void requireWhole(String aggregateVersion) {
        try {
            Long.parseLong(aggregateVersion.strip());
        } catch (NumberFormatException e) {
            throw new InvalidMessageException(
                    "The aggregate version " + quote(aggregateVersion) + " is not allowed. Use a whole number.");
        }
    }
}
