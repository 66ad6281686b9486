package dev.waybill.spring.autoconfigure;

import dev.waybill.CodecFactory;
import dev.waybill.EgressBehavior;
import dev.waybill.IngressBehavior;
import dev.waybill.MessagingObserver;
import dev.waybill.json.JsonCodec;
import dev.waybill.spi.TransportCustomizer;
import dev.waybill.spring.Bridged;
import dev.waybill.spring.BrokerCustomizer;
import dev.waybill.spring.bridge.Bridge;
import dev.waybill.spring.handlers.ApplicationName;
import dev.waybill.spring.handlers.Brokers;
import dev.waybill.spring.handlers.Handlers;
import dev.waybill.spring.handlers.PayloadCheck;
import jakarta.validation.Validator;
import java.util.Optional;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.Environment;
import tools.jackson.databind.json.JsonMapper;

/** The brokers, the annotated methods and the bridge. */
@AutoConfiguration(afterName = "org.springframework.boot.validation.autoconfigure.ValidationAutoConfiguration")
@EnableConfigurationProperties({BrokerProperties.class, WaybillProperties.class})
@Import(BrokerRegistrar.class)
public final class WaybillAutoConfiguration {
    WaybillAutoConfiguration() {}

    @Bean
    BrokerSettings waybillBrokerSettings(BrokerProperties primary, WaybillProperties shared) {
        return new BrokerSettings(primary, shared);
    }

    @Bean(BrokerRegistrar.FACTORY)
    BrokerFactory waybillBrokerFactory(
            BrokerSettings settings,
            Environment environment,
            ObjectProvider<BrokerCustomizer> customizers,
            Optional<StandIn> standIn) {
        return new BrokerFactory(settings, ApplicationName.of(environment), customizers, standIn);
    }

    @Bean
    Brokers waybillBrokers(ListableBeanFactory beans) {
        return new Brokers(beans);
    }

    @Bean
    @Order(Layers.BEANS)
    BrokerCustomizer waybillBeans(
            ObjectProvider<IngressBehavior> ingress,
            ObjectProvider<EgressBehavior> egress,
            ObjectProvider<MessagingObserver> observers,
            ObjectProvider<TransportCustomizer> transportCustomizers) {
        return (broker, builder) -> {
            ingress.orderedStream().forEach(builder::ingress);
            egress.orderedStream().forEach(builder::egress);
            observers.orderedStream().forEach(builder::observer);
            transportCustomizers.orderedStream().forEach(builder::customize);
        };
    }

    @Bean
    @Order(Layers.BEANS)
    BrokerCustomizer waybillCodecs(
            ConfigurableListableBeanFactory beans,
            ObjectProvider<CodecFactory> factory,
            ObjectProvider<JsonMapper> mapper) {
        return (broker, builder) -> builder.codec(new CodecBeans(
                beans,
                factory.getIfAvailable(() -> Optional.ofNullable(mapper.getIfAvailable())
                        .map(JsonCodec::of)
                        .orElseGet(JsonCodec::create))));
    }

    @Bean
    Handlers waybillHandlers(
            ConfigurableApplicationContext context,
            Brokers brokers,
            Optional<PayloadCheck> check,
            WaybillProperties properties) {
        return new Handlers(context, brokers, check.orElse(payload -> {}), properties.consume());
    }

    @Bean
    @ConditionalOnBean(Bridged.class)
    static BeanFactoryPostProcessor waybillBridge(ConfigurableApplicationContext context) {
        return beans -> context.addApplicationListener(new Bridge(context));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(Validator.class)
    @ConditionalOnSingleCandidate(Validator.class)
    @ConditionalOnBooleanProperty(name = "waybill.validation", matchIfMissing = true)
    static class Validation {
        @Bean
        BeanValidation waybillBeanValidation(Validator validator) {
            return new BeanValidation(validator);
        }

        @Bean
        @Order(Layers.VALIDATION)
        BrokerCustomizer waybillSendValidation(BeanValidation validation) {
            return (broker, builder) -> builder.egress(validation::send);
        }
    }
}
