package dev.waybill.nats;

import static dev.waybill.spi.Text.quote;

import dev.waybill.ConfigurationException;
import dev.waybill.nats.socket.VerifyingPort;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportSettings;
import io.nats.client.Options;
import io.nats.client.Options.HostnameResolveMode;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.Set;

/** Turns the URL, its {@code native.} options and the customizers into the client's options. */
final class ClientOptions {
    /** The client's properties that no promise rests on. It would ignore a mistyped one. */
    private static final Set<String> NATIVES = Set.of(
            "name",
            "timeout",
            "pinginterval",
            "maxpings",
            "norandomize",
            "ignore.discovered.servers",
            "inbox.prefix",
            "max.control.line",
            "socket.receive.buffer.size",
            "socket.send.buffer.size",
            "tls.first",
            "tls.algorithm",
            "keyStore",
            "keyStorePassword",
            "trustStore",
            "trustStorePassword");

    /** A server is given up when it has been silent for one more of these than the most unanswered pings. */
    private static final Duration PING_INTERVAL = Duration.ofSeconds(3);

    private static final Duration LONGEST_HANDSHAKE = Duration.ofSeconds(5);

    private ClientOptions() {}

    /** Options for a connection that reconnects for ever. */
    static Options of(TransportSettings url) {
        if (!url.path().isEmpty() || url.hosts().isEmpty()) {
            throw new ConfigurationException(
                    "A NATS URL has hosts and no path, as in " + url.scheme() + "://host1:4222,host2:4222.");
        }
        Options.Builder builder = new Options.Builder()
                .connectionName(url.name())
                .connectionTimeout(Collections.min(List.of(url.connectTimeout(), LONGEST_HANDSHAKE)))
                .maxReconnects(-1)
                .pingInterval(PING_INTERVAL)
                .maxPingsOut(3)
                .dataPortType(VerifyingPort.class.getName())
                // The default swaps the name for its addresses, and then no certificate for the name would match.
                .hostnameResolveMode(HostnameResolveMode.HappyEyeballs);
        Security.apply(url, builder);
        Properties natives = natives(url);
        Options options;
        try {
            url.hosts().forEach(host -> builder.server("nats://" + host));
            builder.properties(natives);
            url.customizers(NatsCustomizer.class).forEach(customizer -> customizer.customize(builder));
            options = builder.build();
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new ConfigurationException("The NATS client refused its settings: " + Faults.words(e) + ".", e);
        }
        refuse(options.isNoHeaders(), "noHeaders");
        refuse(options.isNoNoResponders(), "noNoResponders");
        refuse(options.isNoEcho(), "noEcho");
        refuse(options.isDiscardMessagesWhenOutgoingQueueFull(), "discardMessagesWhenOutgoingQueueFull");
        refuse(options.useDispatcherWithExecutor(), "useDispatcherWithExecutor");
        refuse(options.getDispatcherFactory() != null, "dispatcherFactory");
        refuse(!options.getDataPortType().equals(VerifyingPort.class.getName()), "dataPortType");
        return options;
    }

    private static Properties natives(TransportSettings url) {
        Properties properties = new Properties();
        url.natives().forEach((name, value) -> {
            if (!NATIVES.contains(name)) {
                throw new ConfigurationException(
                        "%s is not a setting of the NATS client that Waybill passes on: the others have options of their own, or would void a promise.%s"
                                .formatted(quote("native." + name), Text.suggestion(name, NATIVES)));
            }
            properties.setProperty(name, value);
        });
        return properties;
    }

    private static void refuse(boolean set, String setting) {
        if (set) {
            throw new ConfigurationException(
                    "A NatsCustomizer set " + setting + ", which would void Waybill's promises. Remove it.");
        }
    }
}
