package dev.waybill.rabbitmq;

import static dev.waybill.spi.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import dev.waybill.ConfigurationException;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Layout.Keying;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a topic's messages are published.
 *
 * @param exchange the exchange, which is the nameless one for a topic that is only a queue
 * @param key the routing key, unless the topic has partitions
 */
record Route(String exchange, String key) {
    private static final Pattern ADDRESS = Pattern.compile("/exchanges/([^/]+)/(.*)");

    /** Only an application's topic has several groups, and so needs an exchange. */
    static Route of(Destination topic) {
        if (topic.kind() != Kind.TOPIC) {
            return new Route("", topic.name());
        }
        Matcher address = ADDRESS.matcher(topic.name());
        Route route = address.matches() ? new Route(address.group(1), address.group(2)) : new Route(topic.name(), "");
        checkLength(route.exchange);
        checkLength(route.key);
        return route;
    }

    /** Refuses a bound name that the protocol cannot carry. */
    static String checkLength(String name) {
        if (name.getBytes(UTF_8).length > Names.LONGEST) {
            throw new ConfigurationException("The bound name %s is longer than RabbitMQ's %d bytes. Check the binding."
                    .formatted(quote(name), Names.LONGEST));
        }
        return name;
    }

    /** Binds a queue to every message of the topic. */
    AMQP.Queue.BindOk bindAll(Channel channel, String queue, Layout layout) throws IOException {
        if (key.isEmpty() && layout.keying() == Keying.ADOPTED) {
            channel.queueBind(queue, exchange, key); // The exchange may be a direct one, which knows no wildcard.
        }
        return channel.queueBind(queue, exchange, pattern());
    }

    /** The binding key for every message of the topic. */
    String pattern() {
        return key.isEmpty() ? "#" : key;
    }
}
