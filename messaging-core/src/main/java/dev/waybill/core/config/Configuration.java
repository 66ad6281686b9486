package dev.waybill.core.config;

import static java.util.Objects.requireNonNull;

import dev.waybill.BrokerBuilder;
import dev.waybill.ConfigurationException;
import dev.waybill.spi.Planner;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportCustomizer;
import dev.waybill.spi.TransportProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects where to connect and with which options, and resolves them. Not thread-safe. */
public final class Configuration {
    private final List<Map.Entry<String, String>> overrides = new ArrayList<>();
    private final List<TransportCustomizer> customizers = new ArrayList<>();
    private @Nullable String url;
    private @Nullable Transport transport;

    /** The engine's settings, the way to connect, and the way to plan without connecting. */
    public record Resolved(Settings settings, Supplier<Transport> connector, Supplier<Planner> planner) {}

    /** See {@link BrokerBuilder#url}. */
    public void url(String url) {
        this.url = requireNonNull(url, "url");
    }

    /** See {@link BrokerBuilder#transport}. */
    public void transport(Transport transport) {
        this.transport = requireNonNull(transport, "transport");
    }

    /** See {@link BrokerBuilder#option}. */
    public void option(String name, String value) {
        overrides.add(Map.entry(name, value));
    }

    /** See {@link BrokerBuilder#customize}. */
    public void customize(TransportCustomizer customizer) {
        customizers.add(requireNonNull(customizer, "customizer"));
    }

    /** Checks everything that can be checked without connecting. */
    public Resolved resolve() {
        Transport given = transport;
        Options own = new Options(List.of(), overrides);
        if (given == null) {
            return discover(new Discovery(ServiceLoader.load(TransportProvider.class), System.getenv()), own);
        }
        if (url != null) {
            throw new ConfigurationException("The builder has both a URL and a transport. Give it one of them.");
        }
        own.refuseAllBut(Settings.NAMES);
        return new Resolved(Settings.from(own), () -> given, () -> {
            throw new ConfigurationException(
                    "A plan is made from a URL. Give the builder one in place of its transport.");
        });
    }

    private Resolved discover(Discovery discovery, Options own) {
        BrokerUrl parsed = BrokerUrl.parse(url != null ? url : discovery.defaultUrl(own.text("name")));
        TransportProvider provider = discovery.provider(parsed.scheme());
        Options options = new Options(parsed.query(), overrides);
        options.refuseAllBut(Stream.concat(Settings.NAMES.stream(), provider.options().stream())
                .collect(Collectors.toSet()));
        Settings settings = Settings.from(options);
        AdapterSettings adapter = new AdapterSettings(parsed, options, settings, customizers);
        return new Resolved(settings, () -> provider.open(adapter), () -> provider.planner(adapter));
    }
}
