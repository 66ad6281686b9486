package dev.waybill.spring.autoconfigure;

import dev.waybill.Codec;
import dev.waybill.CodecFactory;
import dev.waybill.ConfigurationException;
import dev.waybill.TypeToken;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.core.ResolvableType;

/** The application's {@code Codec<T>} beans, each for its own payload type, and a factory for all other types. */
final class CodecBeans implements CodecFactory {
    private final Map<String, Map.Entry<ResolvableType, Codec<?>>> codecs = new LinkedHashMap<>();
    private final CodecFactory others;

    CodecBeans(ConfigurableListableBeanFactory beans, CodecFactory others) {
        this.others = others;
        for (String name : beans.getBeanNamesForType(Codec.class)) {
            BeanDefinition definition = beans.containsBeanDefinition(name) ? beans.getMergedBeanDefinition(name) : null;
            if (!(definition instanceof AbstractBeanDefinition known) || known.isDefaultCandidate()) {
                add(name, beans.getBean(name, Codec.class), definition);
            }
        }
    }

    private void add(String name, Codec<?> codec, @Nullable BeanDefinition definition) {
        ResolvableType declared = definition == null ? ResolvableType.NONE : definition.getResolvableType();
        ResolvableType payload = Stream.of(declared, ResolvableType.forInstance(codec))
                .map(type -> type.as(Codec.class).getGeneric(0))
                .filter(type -> type.resolve() != null)
                .findFirst()
                .orElseThrow(() -> new ConfigurationException(
                        "The Codec bean " + name + " does not say what it is for. Declare it as Codec<Payload>."));
        codecs.forEach((other, entry) -> {
            if (same(entry.getKey(), payload)) {
                throw new ConfigurationException(
                        "The Codec beans %s and %s are both for %s. Keep one, and give the other to a Topic."
                                .formatted(other, name, payload));
            }
        });
        codecs.put(name, Map.entry(payload, codec));
    }

    @Override
    @SuppressWarnings("unchecked") // The bean was declared for that type.
    public <T> Codec<T> codecFor(TypeToken<T> type) {
        return codecs.values().stream()
                .filter(entry -> same(entry.getKey(), ResolvableType.forType(type.type())))
                .map(entry -> (Codec<T>) entry.getValue())
                .findFirst()
                .orElseGet(() -> others.codecFor(type));
    }

    private static boolean same(ResolvableType one, ResolvableType other) {
        return one.isAssignableFrom(other) && other.isAssignableFrom(one);
    }
}
