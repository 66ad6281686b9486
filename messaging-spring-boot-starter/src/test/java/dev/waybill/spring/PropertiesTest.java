package dev.waybill.spring;

import static dev.waybill.spring.Contexts.PLACED;
import static dev.waybill.spring.Contexts.bare;
import static dev.waybill.spring.Contexts.broker;
import static dev.waybill.spring.Contexts.events;
import static dev.waybill.spring.Contexts.expect;
import static dev.waybill.spring.Contexts.refusal;
import static dev.waybill.spring.Contexts.shop;
import static dev.waybill.spring.Contexts.withContracts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageBroker;
import dev.waybill.Topic;
import dev.waybill.events.IntegrationEvents;
import dev.waybill.spring.Contexts.Noting;
import dev.waybill.spring.Contexts.Placed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.support.SpringFactoriesLoader;
import tools.jackson.databind.json.JsonMapper;

class PropertiesTest {
    @Test
    void optionsReachTheBroker() {
        shop().withPropertyValues("waybill.url=memory://bound", "waybill.options.bind.topic.my_Sales=prod.sales")
                .run(context -> {
                    broker(context).publish(Topic.text("my_Sales"), "x");
                    try (MessageBroker other = MessageBroker.connect("memory://bound")) {
                        assertThat(other.admin().topics()).containsExactly("prod.sales");
                    }
                });
        shop().withPropertyValues(
                        "waybill.provision=false",
                        "waybill.topic-wait=0",
                        "waybill.connectTimeout=1m",
                        "waybill.send-timeout=",
                        "waybill.close-timeout=1m",
                        "waybill.slow-handler-warning=1m",
                        "waybill.send-window-messages=10",
                        "waybill.send-window-bytes=1MB")
                .withBean(SubscribeToTest.ByName.class)
                .run(context -> assertThat(refusal(context)).contains("ByName.on(Sale)", "provision is false"));
    }

    @ParameterizedTest
    @CsvSource({"waybill.url=memory://, shop", "waybill.url=memory://?name=till, till", "waybill.name=till, till"})
    void theApplicationsNameIsOnlyTheDefault(String property, String name) {
        shop().withPropertyValues(property)
                .run(context -> assertThat(broker(context).name()).isEqualTo(name));
    }

    static class Audit extends Noting {
        @Autowired
        MessageBroker primary;

        @Autowired
        @Qualifier("audit")
        MessageBroker audit;

        @Autowired
        @Qualifier("audit")
        IntegrationEvents events;

        @SubscribeTo(broker = "audit")
        void on(Placed placed) {
            seen().add(placed);
        }
    }

    @Test
    void namedBrokersAreInjectedByQualifierAndCustomizedByName() {
        withContracts()
                .withPropertyValues("waybill.brokers.audit.url=memory://")
                .withBean(BrokerCustomizer.class, () -> (broker, builder) -> builder.name("to-" + broker))
                .withBean(Audit.class)
                .run(context -> {
                    Audit bean = context.getBean(Audit.class);
                    assertThat(List.of(bean.primary.name(), bean.audit.name()))
                            .containsExactly("to-default", "to-audit");
                    assertThat(bean.primary.subscriptions()).isEmpty();
                    bean.events.publish(PLACED, new Placed("o"));
                    expect(context, new Placed("o"));
                });
    }

    @Test
    void namedBrokersAloneMakeNoDefaultOne() {
        var two = bare().withPropertyValues(
                        "spring.application.name=shop",
                        "waybill.brokers.a.url=memory://",
                        "waybill.brokers.b.url=memory://");
        two.run(context -> assertThat(context.getBeanNamesForType(MessageBroker.class))
                .containsExactlyInAnyOrder("aMessageBroker", "bMessageBroker"));
        two.withBean(SubscribeToTest.ByName.class)
                .run(context -> assertThat(refusal(context)).contains("no primary broker", "[a, b]"));
    }

    @Test
    void environmentVariablesNameBrokersAndMayBeOthersToo() {
        Map<String, Object> variables =
                Map.of("WAYBILL_URL", "memory://", "WAYBILL_BROKERS_AUDIT_URL", "memory://", "WAYBILL_ELSE", "x");
        bare().withInitializer(context -> context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new SystemEnvironmentPropertySource("systemEnvironment", variables)))
                .run(context -> assertThat(context).hasBean("messageBroker").hasBean("auditMessageBroker"));
    }

    @Test
    void theApplicationsOwnBrokerIsUsed() {
        shop().withBean("mine", MessageBroker.class, () -> MessageBroker.connect("memory://"))
                .withBean(SubscribeToTest.ByName.class)
                .run(context -> {
                    assertThat(context).hasSingleBean(MessageBroker.class);
                    assertThat(broker(context).subscriptions()).hasSize(1);
                    assertThat(events(context).publish(PLACED, new Placed("o")).id())
                            .isNotEmpty();
                });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            waybill.uri=amqp://u:hunter2@h                  | Did you mean "url"?
            waybill.brokers.audit=amqp://u:hunter2@h        | waybill.brokers.audit takes no value
            waybill.brokers.audit.ulr=amqp://u:hunter2@h    | no property waybill.brokers.audit.ulr
            waybill.brokers.audit.name=audit                | Set waybill.brokers.audit.url
            waybill.brokers.default.url=memory://           | is taken
            waybill.brokers.audit.url=amqp://u:hunter2@h    | auditMessageBroker
            waybill.url=amqp://u:hunter2@h                  | dev.waybill:broker-rabbitmq
            waybill.url=u:hunter2@h                         | must start with a scheme
            waybill.send-timeout=hunter2                    | waybill.send-timeout cannot be read as Duration
            waybill.native.password=hunter2                 | waybill.options
            waybill.options.capasity=hunter2                | Did you mean "capacity"?
            """)
    void aMistakeIsExplainedWithoutItsValue(String property, String explanation) {
        shop().withPropertyValues(property).run(context -> {
            FailureAnalyzer first = SpringFactoriesLoader.forDefaultResourceLocation()
                    .load(FailureAnalyzer.class, (type, name, failure) -> {})
                    .get(0);
            FailureAnalysis analysis = first.analyze(context.getStartupFailure());
            assertThat(analysis.getDescription()).contains(explanation);
            assertThat(analysis.getAction()).contains("waybill.url");
            assertThat(org.assertj.core.util.Throwables.getStackTrace(context.getStartupFailure()))
                    .doesNotContain("hunter2");
        });
    }

    @Test
    void anOutboxWithoutItsModuleIsRefused() {
        shop().withClassLoader(new FilteredClassLoader("dev.waybill.jdbc"))
                .withPropertyValues("waybill.outbox.enabled=true")
                .run(context -> assertThat(refusal(context)).contains("dev.waybill:messaging-jdbc"));
    }

    @Test
    void everyPropertyIsDescribedForTheIde() throws IOException {
        var metadata = JsonMapper.shared()
                .readTree(Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json")));
        assertThat(metadata.get("properties").values())
                .allSatisfy(property -> assertThat(property.path("description").asString())
                        .as("%s", property)
                        .isNotBlank())
                .extracting(property -> property.get("name").asString())
                .contains("waybill.url", "waybill.send-timeout", "waybill.brokers", "waybill.outbox.enabled");
    }
}
