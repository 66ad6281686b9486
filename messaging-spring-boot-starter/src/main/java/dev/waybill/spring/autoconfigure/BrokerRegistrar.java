package dev.waybill.spring.autoconfigure;

import dev.waybill.ConfigurationException;
import dev.waybill.MessageBroker;
import dev.waybill.events.IntegrationEvents;
import dev.waybill.spring.BrokerCustomizer;
import dev.waybill.spring.handlers.Brokers;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.RuntimeBeanReference;
import org.springframework.beans.factory.support.AutowireCandidateQualifier;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.ClassUtils;

/** Defines a {@code MessageBroker} and an {@code IntegrationEvents} for each configured broker. */
final class BrokerRegistrar implements ImportBeanDefinitionRegistrar {
    static final String FACTORY = "waybillBrokerFactory";

    private final Environment environment;
    private final ListableBeanFactory beans;

    BrokerRegistrar(Environment environment, BeanFactory beans) {
        this.environment = environment;
        this.beans = (ListableBeanFactory) beans;
    }

    @Override
    public void registerBeanDefinitions(AnnotationMetadata importer, BeanDefinitionRegistry registry) {
        BrokerSettings settings = BrokerSettings.read(environment);
        requireJdbc(settings.shared());
        refuseBrokersWithoutInbox(settings.shared());
        Set<String> named = settings.shared().brokers().keySet();
        if (named.contains(BrokerCustomizer.DEFAULT_BROKER)) {
            throw new ConfigurationException(
                    "The name in waybill.brokers.default is taken. Set waybill.url, or choose another name.");
        }
        boolean hasDefault = defines(MessageBroker.class);
        if (!hasDefault && (settings.primary().hasUrl() || named.isEmpty())) {
            defineBroker(registry, BrokerCustomizer.DEFAULT_BROKER);
            hasDefault = true;
        }
        if (hasDefault && !defines(IntegrationEvents.class)) {
            RootBeanDefinition events =
                    events(BrokerCustomizer.DEFAULT_BROKER, new RuntimeBeanReference(MessageBroker.class));
            events.setLazyInit(true); // An application that declares its own brokers may have no primary one.
            registry.registerBeanDefinition("integrationEvents", events);
        }
        for (String name : named) {
            defineBroker(registry, name);
            registry.registerBeanDefinition(
                    name + "IntegrationEvents", events(name, new RuntimeBeanReference(Brokers.beanName(name))));
        }
    }

    /** Only a broker that the starter builds can be given the inbox. */
    private void refuseBrokersWithoutInbox(WaybillProperties properties) {
        String[] own = beans.getBeanNamesForType(MessageBroker.class, true, false);
        if (properties.inbox().enabled() && own.length > 0) {
            throw new ConfigurationException(
                    "waybill.inbox.enabled cannot apply to the application's own MessageBroker bean %s. Use waybill.url and a BrokerCustomizer instead of that bean, or remove the property and add an Inbox to the broker's builder."
                            .formatted(own[0]));
        }
    }

    private boolean defines(Class<?> type) {
        return BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type, true, false).length > 0;
    }

    private static void defineBroker(BeanDefinitionRegistry registry, String name) {
        RootBeanDefinition broker = definition(MessageBroker.class, name, "open", name);
        broker.setFactoryBeanName(FACTORY);
        broker.setDestroyMethodName("close");
        registry.registerBeanDefinition(Brokers.beanName(name), broker);
    }

    private static RootBeanDefinition events(String name, RuntimeBeanReference broker) {
        RootBeanDefinition events = definition(IntegrationEvents.class, name, "over", broker);
        events.setBeanClass(IntegrationEvents.class);
        return events;
    }

    private static RootBeanDefinition definition(Class<?> type, String broker, String method, Object argument) {
        RootBeanDefinition definition = new RootBeanDefinition();
        definition.setTargetType(type);
        definition.setFactoryMethodName(method);
        definition.getConstructorArgumentValues().addIndexedArgumentValue(0, argument);
        definition.addQualifier(new AutowireCandidateQualifier(Qualifier.class, broker));
        definition.setPrimary(broker.equals(BrokerCustomizer.DEFAULT_BROKER));
        return definition;
    }

    /** Without this, a missing module would quietly cost the guarantee that was asked for. */
    private static void requireJdbc(WaybillProperties properties) {
        boolean present = Stream.of("dev.waybill.jdbc.Outbox", "org.springframework.jdbc.datasource.ConnectionHolder")
                .allMatch(name -> ClassUtils.isPresent(name, null));
        if (!present && (properties.outbox().enabled() || properties.inbox().enabled())) {
            throw new ConfigurationException(
                    "The outbox and the inbox need the dependencies dev.waybill:messaging-jdbc and spring-boot-starter-jdbc. Add them.");
        }
    }
}
