package dev.waybill.core.config;

import dev.waybill.Window;
import dev.waybill.spi.TransportCustomizer;
import dev.waybill.spi.TransportSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** What an adapter sees of the configuration. */
final class AdapterSettings implements TransportSettings {
    private final BrokerUrl url;
    private final Options options;
    private final Settings engine;
    private final List<TransportCustomizer> customizers;

    AdapterSettings(BrokerUrl url, Options options, Settings engine, List<TransportCustomizer> customizers) {
        this.url = url;
        this.options = options;
        this.engine = engine;
        this.customizers = List.copyOf(customizers);
    }

    @Override
    public String scheme() {
        return url.scheme();
    }

    @Override
    public List<String> hosts() {
        return url.hosts();
    }

    @Override
    public String path() {
        return url.path();
    }

    @Override
    public Optional<String> user() {
        return url.user();
    }

    @Override
    public Optional<String> password() {
        return url.password();
    }

    @Override
    public String name() {
        return engine.name();
    }

    @Override
    public Optional<String> text(String option) {
        return options.text(option);
    }

    @Override
    public OptionalLong number(String option, long least, long most) {
        return unboxed(options.number(option, least, most));
    }

    @Override
    public Optional<Duration> duration(String option) {
        return options.timeout(option);
    }

    @Override
    public OptionalLong size(String option) {
        return unboxed(options.size(option));
    }

    @Override
    public <E extends Enum<E>> Optional<E> choice(String option, Class<E> type) {
        return options.choice(option, type);
    }

    @Override
    public Map<String, String> natives() {
        return options.family(Options.NATIVE);
    }

    @Override
    public <C extends TransportCustomizer> List<C> customizers(Class<C> type) {
        return customizers.stream().filter(type::isInstance).map(type::cast).toList();
    }

    @Override
    public boolean isBound(String nativeName) {
        return engine.topicBindings().containsValue(nativeName)
                || engine.groupBindings().containsValue(nativeName);
    }

    @Override
    public boolean provision() {
        return engine.provision();
    }

    @Override
    public Duration connectTimeout() {
        return engine.connectTimeout();
    }

    @Override
    public Duration sendTimeout() {
        return engine.sendTimeout();
    }

    @Override
    public Window sendWindow() {
        return engine.sendWindow();
    }

    @Override
    public String toString() {
        return url.toString();
    }

    private static OptionalLong unboxed(Optional<Long> value) {
        return value.map(OptionalLong::of).orElseGet(OptionalLong::empty);
    }
}
