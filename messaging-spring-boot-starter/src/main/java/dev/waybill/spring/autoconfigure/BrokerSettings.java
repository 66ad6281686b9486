package dev.waybill.spring.autoconfigure;

import dev.waybill.ConfigurationException;
import dev.waybill.spi.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.Environment;

/** Every broker's properties. */
record BrokerSettings(BrokerProperties primary, WaybillProperties shared) {
    private static final ConfigurationPropertyName PREFIX = ConfigurationPropertyName.of("waybill");

    BrokerProperties of(String broker) {
        return shared.brokers().getOrDefault(broker, primary);
    }

    Stream<BrokerProperties> all() {
        return Stream.concat(Stream.of(primary), shared.brokers().values().stream());
    }

    /** Binds and checks the properties. Boot's own report of a wrong one shows its value, which may be a secret. */
    static BrokerSettings read(Environment environment) {
        Set<ConfigurationPropertyName> known = new HashSet<>();
        BindHandler recorder = new BindHandler() {
            @Override
            public <T> Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
                known.add(name);
                return target;
            }
        };
        try {
            Binder binder = Binder.get(environment);
            BrokerSettings settings = new BrokerSettings(
                    binder.bindOrCreate(PREFIX, Bindable.of(BrokerProperties.class), recorder),
                    binder.bindOrCreate(PREFIX, Bindable.of(WaybillProperties.class), recorder));
            refuseUnknown(environment, known);
            return settings;
        } catch (BindException e) {
            Class<?> type = e.getTarget().getType().toClass();
            throw new ConfigurationException("The property %s %s."
                    .formatted(
                            e.getName(),
                            type.isRecord() || type == Map.class
                                    ? "takes no value itself. Set the properties under it"
                                    : "cannot be read as " + type.getSimpleName() + ". Correct its value"));
        }
    }

    /** Environment variables and system properties are left alone, since other things share their prefix. */
    private static void refuseUnknown(Environment environment, Set<ConfigurationPropertyName> known) {
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            if (source instanceof IterableConfigurationPropertySource names
                    && new UnboundElementsSourceFilter().apply(source)) {
                for (ConfigurationPropertyName name : names.filter(PREFIX::isAncestorOf)) {
                    if (!known.contains(name) && !(name.isLastElementIndexed() && known.contains(name.getParent()))) {
                        throw unknown(name, known);
                    }
                }
            }
        }
    }

    private static ConfigurationException unknown(
            ConfigurationPropertyName name, Set<ConfigurationPropertyName> known) {
        List<String> siblings = known.stream()
                .filter(name.getParent()::isParentOf)
                .map(sibling -> sibling.getLastElement(ConfigurationPropertyName.Form.DASHED))
                .toList();
        return new ConfigurationException(
                "There is no property %s.%s Bindings, native settings and one kind of broker's options go under waybill.options."
                        .formatted(
                                name,
                                Text.suggestion(name.getLastElement(ConfigurationPropertyName.Form.DASHED), siblings)));
    }
}
