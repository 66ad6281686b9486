package dev.waybill.spring.handlers;

import static dev.waybill.spi.Text.quote;

import dev.waybill.Batching;
import dev.waybill.ConfigurationException;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.spring.SubscribeTo;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;

/** Reads annotations' attributes, with their placeholders resolved. */
final class Attributes {
    private final ConfigurableListableBeanFactory beans;
    private final EmbeddedValueResolver resolver;

    Attributes(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        this.resolver = new EmbeddedValueResolver(beans);
    }

    String text(String attribute) {
        return Objects.toString(resolver.resolveStringValue(attribute), "").strip();
    }

    /** One placeholder may stand for several names, with commas between. */
    List<String> names(String[] attribute) {
        return Stream.of(attribute)
                .flatMap(names -> Stream.of(text(names).split(",", -1)))
                .map(String::strip)
                .toList();
    }

    Optional<Integer> number(String name, String attribute) {
        return parsed(name, attribute, "a whole number", Integer::valueOf);
    }

    SubscribeOptions options(SubscribeTo annotation) {
        String group = text(annotation.group());
        Optional<Integer> concurrency = number("concurrency", annotation.concurrency());
        Optional<Integer> attempts = number("attempts", annotation.attempts());
        String bean = text(annotation.options());
        if (!bean.isEmpty()) {
            if (!group.isEmpty() || annotation.broadcast() || concurrency.isPresent() || attempts.isPresent()) {
                throw new ConfigurationException(
                        "It names an options bean. Set the group, the concurrency and the attempts there.");
            }
            return beans.getBean(bean, SubscribeOptions.class);
        }
        if (annotation.broadcast() && !group.isEmpty()) {
            throw new ConfigurationException("A broadcast has no group. Remove one of them.");
        }
        SubscribeOptions options = annotation.broadcast()
                ? SubscribeOptions.broadcast()
                : SubscribeOptions.group(group.isEmpty() ? defaultGroup() : group);
        options = concurrency.map(options::concurrency).orElse(options);
        return attempts.map(RetryPolicy::attempts).map(options::retry).orElse(options);
    }

    Batching batching(SubscribeTo annotation) {
        return new Batching(
                number("batchSize", annotation.batchSize())
                        .orElse(Batching.defaults().size()),
                parsed("batchWait", annotation.batchWait(), "a duration such as 200ms", DurationStyle::detectAndParse)
                        .orElse(Batching.defaults().maxWait()));
    }

    private String defaultGroup() {
        return ApplicationName.of(
                        beans.getBean(ConfigurableApplicationContext.ENVIRONMENT_BEAN_NAME, Environment.class))
                .orElseThrow(() ->
                        new ConfigurationException("It has no group. Set spring.application.name, or name a group."));
    }

    private <V> Optional<V> parsed(String name, String attribute, String expected, Function<String, V> parser) {
        String text = text(attribute);
        try {
            return text.isEmpty() ? Optional.empty() : Optional.of(parser.apply(text));
        } catch (IllegalArgumentException e) {
            throw new ConfigurationException("Its %s must be %s, but is %s.".formatted(name, expected, quote(text)));
        }
    }
}
