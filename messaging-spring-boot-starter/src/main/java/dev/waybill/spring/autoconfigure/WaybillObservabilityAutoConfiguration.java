package dev.waybill.spring.autoconfigure;

import dev.waybill.opentelemetry.WaybillTelemetry;
import dev.waybill.spring.BrokerCustomizer;
import dev.waybill.spring.handlers.Brokers;
import dev.waybill.spring.handlers.Handlers;
import io.micrometer.core.instrument.MeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;

/** Health, meters and tracing, each if the application has what it needs. */
@AutoConfiguration(
        after = WaybillAutoConfiguration.class,
        afterName = {
            "org.springframework.boot.micrometer.metrics.autoconfigure.CompositeMeterRegistryAutoConfiguration",
            "org.springframework.boot.micrometer.metrics.autoconfigure.export.simple.SimpleMetricsExportAutoConfiguration"
        })
@ConditionalOnBean(BrokerSettings.class)
public final class WaybillObservabilityAutoConfiguration {
    WaybillObservabilityAutoConfiguration() {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthIndicator.class)
    static class HealthIndication {
        @Bean
        @ConditionalOnEnabledHealthIndicator("waybill")
        @ConditionalOnMissingBean(name = "waybillHealthIndicator")
        HealthIndicator waybillHealthIndicator(Brokers brokers, Handlers handlers) {
            return new BrokerHealth(brokers, handlers);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(SanitizingFunction.class)
    static class Secrets {
        @Bean
        SanitizingFunction waybillSecretHider(BrokerSettings settings) {
            return new SecretHider(settings);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({WaybillTelemetry.class, OpenTelemetry.class})
    static class Telemetry {
        @Bean
        @Order(Layers.TELEMETRY)
        BrokerCustomizer waybillTelemetry(BrokerSettings settings, ObjectProvider<OpenTelemetry> openTelemetry) {
            return (broker, builder) -> {
                if (settings.of(broker).telemetry()) {
                    openTelemetry.ifAvailable(present -> WaybillTelemetry.install(builder, present));
                }
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterRegistry.class)
    @ConditionalOnBean(MeterRegistry.class)
    static class Meters {
        @Bean
        @Order(Layers.METERS)
        BrokerCustomizer waybillMeters(BrokerSettings settings, MeterRegistry registry) {
            return (broker, builder) -> {
                if (settings.of(broker).meters()) {
                    BrokerMeters meters = new BrokerMeters(registry, broker);
                    builder.ingress(meters).egress(meters).observer(meters);
                }
            };
        }

        @Bean
        SmartInitializingSingleton waybillGauges(BrokerSettings settings, MeterRegistry registry, Brokers brokers) {
            return () -> brokers.all().forEach((name, broker) -> {
                if (settings.of(name).meters()) {
                    BrokerMeters.gauges(registry, name, broker);
                }
            });
        }
    }
}
