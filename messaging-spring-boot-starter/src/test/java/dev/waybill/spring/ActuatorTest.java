package dev.waybill.spring;

import static dev.waybill.spring.Contexts.broker;
import static dev.waybill.spring.Contexts.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Header;
import dev.waybill.MessageBroker;
import dev.waybill.Topic;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.sdk.testing.junit5.OpenTelemetryExtension;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.springframework.boot.actuate.context.properties.ConfigurationPropertiesReportEndpoint;
import org.springframework.boot.actuate.env.EnvironmentEndpoint;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import tools.jackson.databind.json.JsonMapper;

/** With all of Boot's auto-configuration, found as an application finds it. */
class ActuatorTest {
    @EnableAutoConfiguration(exclude = DataSourceAutoConfiguration.class)
    static class Application {
        @SubscribeTo(value = "work", attempts = "2")
        void on(String text) {
            if (text.equals("bad")) {
                throw new IllegalStateException();
            }
        }
    }

    private final ApplicationContextRunner application = new ApplicationContextRunner()
            .withUserConfiguration(Application.class)
            .withPropertyValues(
                    "spring.application.name=shop", "waybill.url=memory://", "waybill.brokers.audit.url=memory://");

    @Test
    void readinessFollowsTheHandlersAndEveryBroker() {
        application
                .withPropertyValues(
                        "management.endpoint.health.group.readiness.include=waybill",
                        "management.endpoint.health.show-details=always")
                .run(context -> {
                    Supplier<Status> readiness = () -> context.getBean(HealthEndpoint.class)
                            .healthForPath("readiness")
                            .getStatus();
                    assertThat(readiness.get()).isEqualTo(Status.UP);
                    context.stop();
                    assertThat(readiness.get()).isEqualTo(Status.OUT_OF_SERVICE);
                    context.start();
                    context.getBean("auditMessageBroker", MessageBroker.class).close();
                    assertThat(readiness.get()).isEqualTo(Status.DOWN);
                    assertThat(context.getBean("waybillHealthIndicator", HealthIndicator.class)
                                    .health()
                                    .getDetails()
                                    .get("audit"))
                            .asString()
                            .contains("is closed");
                });
    }

    @Test
    void metersCountSendsAndEachMessagesFate() {
        application.withPropertyValues("waybill.brokers.audit.meters=false").run(context -> {
            MeterRegistry meters = context.getBean(MeterRegistry.class);
            assertThat(broker(context).encode(Topic.text("work"), "never sent").body())
                    .isNotEmpty();
            broker(context).publishAll(Topic.text("work"), List.of("good", "bad"));
            context.getBean("auditMessageBroker", MessageBroker.class).publish(Topic.text("work"), "unmeasured");
            Tags tags = Tags.of("broker", "default", "topic", "work", "group", "shop");
            eventually(() -> assertThat(
                            meters.counter("waybill.dead.letters", tags).count())
                    .isEqualTo(1));
            assertThat(meters.counter("waybill.retries", tags).count()).isEqualTo(1);
            assertThat(meters.timer("waybill.handled", tags.and("outcome", "failure"))
                            .count())
                    .isEqualTo(2);
            eventually(() -> assertThat(meters.timer("waybill.handled", tags.and("outcome", "success"))
                            .count())
                    .isEqualTo(1));
            eventually(() -> assertThat(meters.get("waybill.sent").timers())
                    .extracting(Timer::count)
                    .containsExactly(2L));
            assertThat(meters.get("waybill.subscriptions")
                            .tag("status", "RUNNING")
                            .gauge()
                            .value())
                    .isEqualTo(1);
            assertThat(meters.get("waybill.circuits.open").gauge().value()).isZero();
        });
    }

    @Test
    void brokersAreTracedWithTheApplicationsOpenTelemetryUnlessSwitchedOff() {
        Predicate<MessageBroker> traced = broker -> broker.encode(Topic.text("work"), "x").headers().stream()
                .map(Header::name)
                .anyMatch(name -> name.contains("traceparent"));
        var two = Contexts.shop()
                .withPropertyValues("waybill.brokers.audit.url=memory://", "waybill.brokers.audit.telemetry=false");
        two.run(context -> assertThat(traced).rejects(broker(context)));
        two.withBean(OpenTelemetry.class, () -> OpenTelemetryExtension.create().getOpenTelemetry())
                .run(context -> assertThat(traced)
                        .accepts(broker(context))
                        .rejects(context.getBean("auditMessageBroker", MessageBroker.class)));
    }

    @Test
    void endpointsThatShowValuesShowNoSecret() {
        application
                .withPropertyValues(
                        "management.endpoints.web.exposure.include=*",
                        "management.endpoint.env.show-values=always",
                        "management.endpoint.configprops.show-values=always",
                        "from.vault=memory://?native.password=hunter2",
                        "other.secret=hunter2too",
                        "waybill.url=${from.vault}",
                        "waybill.brokers.audit.url=memory://?native.token=hunter2",
                        "waybill.brokers.audit.options.native.sasl.jaas.config=${other.secret}",
                        "waybill.send-timeout=41s")
                .run(context -> {
                    String environment = JsonMapper.shared()
                            .writeValueAsString(
                                    context.getBean(EnvironmentEndpoint.class).environment(null));
                    String properties = JsonMapper.shared()
                            .writeValueAsString(context.getBean(ConfigurationPropertiesReportEndpoint.class)
                                    .configurationPropertiesWithPrefix("waybill"));
                    assertThat(List.of(environment, properties))
                            .allSatisfy(
                                    shown -> assertThat(shown).contains("41s").doesNotContain("hunter2"));
                    assertThat(context.getBean("waybillBrokerSettings"))
                            .asString()
                            .doesNotContain("hunter2");
                });
    }
}
