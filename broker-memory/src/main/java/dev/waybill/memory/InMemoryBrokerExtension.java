package dev.waybill.memory;

import static java.util.Objects.requireNonNull;

import dev.waybill.BrokerBuilder;
import dev.waybill.MessageBroker;
import java.util.function.Consumer;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives each JUnit test a fresh {@link InMemoryBroker}, as a parameter of that type or of type {@link MessageBroker}:
 * in the constructor, in {@code @BeforeEach} and in the test itself. Afterwards it drains and closes the broker, so an
 * assertion that fails in a handler fails the test.
 */
@SuppressWarnings("exports") // JUnit is optional, and only those who have it use this class.
public final class InMemoryBrokerExtension implements ParameterResolver, AfterEachCallback {
    private final ExtensionContext.Namespace namespace =
            ExtensionContext.Namespace.create(InMemoryBrokerExtension.class);
    private final Consumer<BrokerBuilder> configure;

    /** For {@code @ExtendWith}: brokers with the default options. */
    public InMemoryBrokerExtension() {
        this(builder -> {});
    }

    /** For {@code @RegisterExtension}: brokers made by {@link InMemoryBroker#create(Consumer)}. */
    public InMemoryBrokerExtension(Consumer<BrokerBuilder> configure) {
        this.configure = configure;
    }

    @Override
    public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
        return ExtensionContextScope.TEST_METHOD;
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return type == InMemoryBroker.class || type == MessageBroker.class;
    }

    @Override
    public InMemoryBroker resolveParameter(ParameterContext parameter, ExtensionContext context) {
        ExtensionContext.Store store = context.getStore(namespace);
        if (store.get(InMemoryBroker.class) == null) {
            store.put(InMemoryBroker.class, InMemoryBroker.create(configure));
        }
        return requireNonNull(store.get(InMemoryBroker.class, InMemoryBroker.class));
    }

    @Override
    public void afterEach(ExtensionContext context) {
        try (InMemoryBroker broker = context.getStore(namespace).remove(InMemoryBroker.class, InMemoryBroker.class)) {
            if (broker != null) {
                broker.drain();
            }
        }
    }
}
