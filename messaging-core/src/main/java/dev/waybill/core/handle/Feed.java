package dev.waybill.core.handle;

import dev.waybill.ConfigurationException;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.Window;
import dev.waybill.core.receive.Pump;
import dev.waybill.core.topology.Ladder;
import dev.waybill.core.topology.Names;
import dev.waybill.core.wire.Envelope;
import dev.waybill.spi.ReceiverSpec;
import java.util.List;
import java.util.Optional;

/**
 * One receiver that a subscription needs.
 *
 * @param spec what it receives
 * @param source how to read that
 * @param upkeep what its pump does about trouble
 * @param ladder where delayed messages wait on their way to it; empty for requests
 */
public record Feed(ReceiverSpec spec, Envelope.Source source, Pump.Upkeep upkeep, Optional<Ladder> ladder) {
    /**
     * A topic, and the group's redeliveries if it can have any.
     *
     * @throws ConfigurationException if the options do not suit the topic
     */
    public static List<Feed> of(Services services, Topic<?> topic, SubscribeOptions options, Pump.Upkeep upkeep) {
        if (topic.isKeyed()) {
            checkOrder(options, "The topic " + topic.name() + " is keyed");
        }
        services.validation().bind(topic);
        Names names = services.names();
        String group = options.group().map(names::group).orElse(null);
        Window window = options.window();
        Envelope.Source source = services.codecs().source(topic, options.group());
        Feed main = new Feed(
                new ReceiverSpec(names.topic(topic), group, options.startAt(), window),
                source,
                upkeep,
                Optional.of(names.delays(topic)));
        if (!hasRedeliveries(options)) {
            return List.of(main);
        }
        Ladder retries = names.retries(topic.name(), options.group().orElseThrow());
        Window smaller = new Window(window.messages(), Math.max(1, window.bytes() / 8));
        return List.of(
                main,
                new Feed(
                        new ReceiverSpec(retries.target(), group, StartAt.earliest(), smaller),
                        source.redelivering(),
                        upkeep,
                        Optional.of(retries)));
    }

    /** Whether a subscription may be sent replayed or retried messages. */
    public static boolean hasRedeliveries(SubscribeOptions options) {
        return options.keepsDeadLetters()
                || options.retry().longestDurableWait().isPresent();
    }

    /** Refuses a durable retry that has not accepted what it does to a key's order. */
    public static void checkOrder(SubscribeOptions options, String why) {
        if (options.retry().longestDurableWait().isPresent() && !options.retry().allowsReordering()) {
            throw new ConfigurationException(
                    why
                            + ", and a durable retry lets later messages of a key go first. Add allowingReordering() to the retry policy, or retry in place.");
        }
    }

    String topic() {
        return source.topic().name();
    }
}
