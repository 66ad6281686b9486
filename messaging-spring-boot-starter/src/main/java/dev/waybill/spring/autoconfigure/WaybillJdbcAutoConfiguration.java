package dev.waybill.spring.autoconfigure;

import dev.waybill.BrokerBuilder;
import dev.waybill.EncodedMessage;
import dev.waybill.MessageBroker;
import dev.waybill.jdbc.Database;
import dev.waybill.jdbc.Inbox;
import dev.waybill.jdbc.Outbox;
import dev.waybill.spring.BrokerCustomizer;
import dev.waybill.spring.autoconfigure.WaybillProperties.InboxProperties;
import dev.waybill.spring.autoconfigure.WaybillProperties.OutboxProperties;
import dev.waybill.spring.bridge.AfterCommit;
import dev.waybill.spring.bridge.CommitWatch;
import dev.waybill.spring.bridge.OutboxLink;
import dev.waybill.spring.handlers.Brokers;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.Set;
import javax.sql.DataSource;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.PropertyMapper;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.util.ReflectionUtils;

/** The outbox and the inbox, in Spring's transactions. */
@AutoConfiguration(after = WaybillObservabilityAutoConfiguration.class)
@ConditionalOnClass({Outbox.class, ConnectionHolder.class})
@ConditionalOnBean(BrokerSettings.class)
public final class WaybillJdbcAutoConfiguration {
    private static final PropertyMapper MAP = PropertyMapper.get();

    WaybillJdbcAutoConfiguration() {}

    @Bean
    @Lazy
    @ConditionalOnMissingBean
    @DependsOnDatabaseInitialization
    Database waybillDatabase(DataSource dataSource, PlatformTransactionManager transactions) {
        if (transactions instanceof ConfigurableTransactionManager manager) {
            CommitWatch.install(manager);
        }
        return new SpringDatabase(dataSource, transactions);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBooleanProperty("waybill.outbox.enabled")
    static class OutboxConfiguration {
        /** It is never lazy, since its relay may have rows from before this start. */
        @Bean
        @Lazy(false)
        @ConditionalOnMissingBean
        @DependsOnDatabaseInitialization
        Outbox waybillOutbox(
                Database database, Brokers brokers, WaybillProperties all, ConfigurableListableBeanFactory beans) {
            OutboxProperties properties = all.outbox();
            Outbox.Builder builder = Outbox.builder(database, brokers.get(properties.broker()))
                    .createTables(properties.createTables())
                    .relay(properties.relay());
            MAP.from(properties.table()).to(builder::table);
            MAP.from(properties.pollInterval()).to(builder::pollInterval);
            MAP.from(properties.takeoverAfter()).to(builder::takeoverAfter);
            for (String broker : beans.getBeanNamesForType(MessageBroker.class)) {
                beans.registerDependentBean(broker, "waybillOutbox"); // The relay stops before the broker closes.
            }
            return builder.start();
        }

        @Bean
        OutboxLink waybillOutboxLink(Outbox outbox, Database database, Brokers brokers, WaybillProperties all) {
            return new OutboxLink(brokers.get(all.outbox().broker()), message -> store(message, outbox, database));
        }

        private static void store(EncodedMessage message, Outbox outbox, Database database) {
            if (AfterCommit.isInTransaction()) {
                outbox.forward(message);
                return;
            }
            try {
                database.inTransaction(connection -> outbox.forward(message));
            } catch (Exception e) {
                ReflectionUtils.rethrowRuntimeException(e);
            }
        }

        @Configuration(proxyBeanMethods = false)
        @ConditionalOnClass(HealthIndicator.class)
        static class OutboxHealth {
            @Bean
            @ConditionalOnEnabledHealthIndicator("waybill")
            HealthIndicator waybillOutboxHealthIndicator(Outbox outbox) {
                return () -> {
                    List<String> problems = outbox.health().problems();
                    return (problems.isEmpty() ? Health.up() : Health.down().withDetail("problems", problems)).build();
                };
            }
        }

        @Configuration(proxyBeanMethods = false)
        @ConditionalOnClass(MeterBinder.class)
        static class OutboxMeters {
            @Bean
            MeterBinder waybillOutboxMeters(Outbox outbox) {
                return registry -> {
                    registry.gauge("waybill.outbox.waiting", outbox, Outbox::countWaiting);
                    registry.gauge("waybill.outbox.set.aside", outbox, Outbox::countSetAside);
                };
            }
        }
    }

    @Bean
    @Order(Layers.INBOX)
    @ConditionalOnBooleanProperty("waybill.inbox.enabled")
    @DependsOnDatabaseInitialization
    GroupInbox waybillInbox(Database database, WaybillProperties all) {
        InboxProperties properties = all.inbox();
        Inbox.Builder builder = Inbox.builder(database).createTables(properties.createTables());
        MAP.from(properties.table()).to(builder::table);
        MAP.from(properties.retention()).to(builder::retention);
        return new GroupInbox(builder.start(), properties.except());
    }

    /** Leaves responders, broadcasts and pulls out: it would protect none of them, and each would hold a connection. */
    record GroupInbox(Inbox inbox, Set<String> except) implements BrokerCustomizer, AutoCloseable {
        @Override
        public void customize(String broker, BrokerBuilder builder) {
            builder.ingress((message, chain) -> {
                if (!chain.subscription().isPull()
                        && message.group()
                                .filter(group -> !except.contains(group))
                                .isPresent()) {
                    inbox.handle(message, chain);
                } else {
                    chain.proceed();
                }
            });
        }

        @Override
        public void close() {
            inbox.close();
        }
    }
}
