package dev.waybill.spring;

import static dev.waybill.spring.Contexts.CANCELLED;
import static dev.waybill.spring.Contexts.PLACED;
import static dev.waybill.spring.Contexts.SALE;
import static dev.waybill.spring.Contexts.SALES;
import static dev.waybill.spring.Contexts.broker;
import static dev.waybill.spring.Contexts.events;
import static dev.waybill.spring.Contexts.eventually;
import static dev.waybill.spring.Contexts.expect;
import static dev.waybill.spring.Contexts.refusal;
import static dev.waybill.spring.Contexts.shop;
import static dev.waybill.spring.Contexts.withContracts;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Batch;
import dev.waybill.DeadLetter;
import dev.waybill.EncodedMessage;
import dev.waybill.InvalidMessageException;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingException;
import dev.waybill.PublishOptions;
import dev.waybill.Pull;
import dev.waybill.PullOptions;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.jdbc.Outbox;
import dev.waybill.spring.Contexts.Cancelled;
import dev.waybill.spring.Contexts.Noting;
import dev.waybill.spring.Contexts.OrderEvent;
import dev.waybill.spring.Contexts.Placed;
import dev.waybill.spring.Contexts.Sale;
import dev.waybill.testservers.DatabaseServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceInitializationAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcTemplateAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.boot.validation.autoconfigure.ValidationAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The bridge, the outbox and the inbox in Spring's transactions, on PostgreSQL. */
class TransactionsTest {
    private static DatabaseServer postgres;

    @BeforeAll
    static void startDatabase() {
        postgres = DatabaseServer.postgres();
    }

    @AfterAll
    static void stopDatabase() {
        postgres.close();
    }

    private static ApplicationContextRunner application(String... properties) {
        return withContracts(
                        AopAutoConfiguration.class,
                        DataSourceAutoConfiguration.class,
                        DataSourceInitializationAutoConfiguration.class,
                        DataSourceTransactionManagerAutoConfiguration.class,
                        JdbcTemplateAutoConfiguration.class,
                        TransactionAutoConfiguration.class,
                        ValidationAutoConfiguration.class)
                .withPropertyValues(
                        "spring.datasource.url=" + postgres.createDatabase(),
                        "spring.datasource.hikari.minimum-idle=1",
                        "spring.sql.init.mode=always",
                        "spring.sql.init.schema-locations=classpath:sales.sql,classpath:dev/waybill/jdbc/postgresql-*.sql",
                        "waybill.outbox.poll-interval=1h")
                .withPropertyValues(properties);
    }

    record Withdrawn(String id) {}

    static class Bridging extends Noting {
        @Bean
        Bridged<?, ?> bridgePlaced() {
            return Bridged.of(PLACED);
        }

        @Bean
        Bridged<?, ?> bridgeWithdrawn() {
            return Bridged.of(Withdrawn.class, CANCELLED, withdrawn -> new Cancelled(withdrawn.id()));
        }

        @SubscribeTo(value = "orders", concurrency = "1")
        void on(OrderEvent event) {
            seen().add(event);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void onlyCommittedEventsAreBridged(boolean outbox) {
        application("waybill.outbox.enabled=" + outbox)
                .withUserConfiguration(Bridging.class)
                .run(context -> {
                    TransactionTemplate transaction = context.getBean(TransactionTemplate.class);
                    TransactionTemplate nested = new TransactionTemplate(transaction.getTransactionManager());
                    nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);
                    Consumer<TransactionStatus> undone = status -> {
                        context.publishEvent(new Withdrawn("o"));
                        status.setRollbackOnly();
                    };

                    transaction.executeWithoutResult(undone);
                    assertThatThrownBy(() -> transaction.executeWithoutResult(status -> {
                                context.publishEvent(new Withdrawn("o"));
                                context.publishEvent(new Placed(""));
                            }))
                            .isInstanceOf(InvalidMessageException.class);
                    transaction.executeWithoutResult(status -> {
                        context.publishEvent(new Placed("o"));
                        context.publishEvent(new Cancelled("not chosen"));
                        nested.executeWithoutResult(undone);
                        assertThat(broker(context).admin().describe("orders").partitions())
                                .allMatch(partition -> partition.published().orElseThrow() == 0);
                    });
                    context.publishEvent(new Placed("o"));
                    context.publishEvent(new Withdrawn("o"));
                    expect(context, new Placed("o"), new Placed("o"), new Cancelled("o"));
                });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anEventFromAnAfterCommitListenerIsBridgedToo(boolean outbox) {
        application("waybill.outbox.enabled=" + outbox, "spring.datasource.hikari.auto-commit=false")
                .withUserConfiguration(Bridging.class, Chaining.class)
                .run(context -> {
                    context.getBean(TransactionTemplate.class)
                            .executeWithoutResult(status -> context.publishEvent(new Placed("o")));
                    expect(context, new Placed("o"), new Cancelled("o"));
                });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anEventFromAnAfterCommitCallbackFollowsTheTransactionsOwn(boolean outbox) {
        application("waybill.outbox.enabled=" + outbox, "spring.datasource.hikari.auto-commit=false")
                .withUserConfiguration(Bridging.class)
                .run(context -> {
                    context.getBean(TransactionTemplate.class).executeWithoutResult(status -> {
                        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                            @Override
                            public void afterCommit() {
                                context.publishEvent(new Withdrawn("o"));
                            }
                        });
                        context.publishEvent(new Placed("o"));
                    });
                    expect(context, new Placed("o"), new Cancelled("o"));
                });
    }

    static class Announcing extends Bridging implements InitializingBean {
        @Autowired
        ApplicationContext context;

        @Override
        public void afterPropertiesSet() {
            context.publishEvent("starting");
        }
    }

    @Test
    void anEventWhileTheBridgesAreBeingMadeDoesNotHideThem() {
        withContracts().withUserConfiguration(Announcing.class).run(context -> {
            context.publishEvent(new Placed("o"));
            expect(context, new Placed("o"));
        });
    }

    @Test
    void anInboxThatCannotReachTheBrokerFailsTheStart() {
        shop().withPropertyValues("waybill.inbox.enabled=true")
                .withBean(
                        "mine",
                        MessageBroker.class,
                        () -> MessageBroker.builder().url("memory://").build())
                .run(context -> assertThat(refusal(context)).contains("waybill.inbox.enabled", "mine"));
    }

    @Test
    void theInboxPassesAPullBy() {
        application("waybill.inbox.enabled=true").run(context -> {
            PullOptions patient = PullOptions.defaults().idleTimeout(Duration.ofSeconds(60));
            try (Pull<Message<Sale>> pull = broker(context).pull(SALES, SubscribeOptions.group("script"), patient)) {
                broker(context).publish(SALES, SALE);
                assertThat(pull.next().payload()).isEqualTo(SALE);
                pull.settle();
            }
            assertThat(context.getBean(JdbcTemplate.class).queryForList("SELECT * FROM waybill_inbox"))
                    .isEmpty();
        });
    }

    static class Chaining {
        @Order(0)
        @TransactionalEventListener
        Withdrawn on(Placed placed) {
            return new Withdrawn(placed.id());
        }
    }

    @Test
    void aSendThatFailsAfterTheCommitIsReported() {
        List<BridgeFailure> failures = new CopyOnWriteArrayList<>();
        application().withUserConfiguration(Bridging.class).run(context -> {
            context.addApplicationListener(ApplicationListener.forPayload(payload -> {
                if (payload instanceof BridgeFailure failure) {
                    failures.add(failure);
                }
            }));
            broker(context).close();
            context.getBean(TransactionTemplate.class)
                    .executeWithoutResult(status -> context.publishEvent(new Placed("o")));
            eventually(
                    () -> assertThat(failures).extracting(BridgeFailure::event).containsExactly(new Placed("o")));
            assertThat(failures.get(0).message().body()).asString(UTF_8).isEqualTo("{\"id\":\"o\"}");
            assertThatThrownBy(() -> context.publishEvent(new Placed("o"))).isInstanceOf(MessagingException.class);
        });
    }

    @Test
    void aBridgeToNoBrokerFailsTheStart() {
        shop().withBean(Bridged.class, () -> Bridged.of(PLACED).via("audit"))
                .run(context -> assertThat(refusal(context)).contains("no broker \"audit\""));
    }

    static class Ledger extends Noting {
        @Autowired
        JdbcTemplate jdbc;

        @Autowired
        Outbox outbox;

        @SubscribeTo(attempts = "1")
        @Transactional
        void on(Sale sale) throws IOException {
            jdbc.update("INSERT INTO sales VALUES (?)", sale.cents());
            outbox.publish(
                    Topic.text("receipts").keyed(),
                    "for " + sale.cents(),
                    PublishOptions.defaults().key("k"));
            switch (sale.cents()) {
                case 1 -> throw new IllegalStateException("unchecked");
                case 2 -> throw new IOException("checked");
                case 3 -> TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
                default -> {}
            }
        }

        @SubscribeTo(value = "receipts", keyed = true, group = "printer")
        void print(String receipt) {
            seen().add(receipt
                    + (TransactionSynchronizationManager.isActualTransactionActive() ? " in a transaction" : ""));
        }
    }

    @Test
    void aTransactionalHandlerRollsBackItsRowsAndItsOutbox() {
        application("waybill.outbox.enabled=true").withBean(Ledger.class).run(context -> {
            broker(context).publishAll(SALES, List.of(new Sale("c", 1), new Sale("c", 5)));
            expect(context, "for 5");
            assertThat(rows(context)).containsExactly(5);
            assertThatThrownBy(() -> context.getBean(Outbox.class).publish(SALES, SALE))
                    .hasMessageContaining("@Transactional");
            assertThat(context.getBean("waybillOutboxHealthIndicator", HealthIndicator.class)
                            .health()
                            .getStatus())
                    .isEqualTo(Status.UP);

            MeterRegistry meters = new io.micrometer.core.instrument.simple.SimpleMeterRegistry();
            context.getBean("waybillOutboxMeters", MeterBinder.class).bindTo(meters);
            eventually(() -> assertThat(
                            meters.get("waybill.outbox.waiting").gauge().value())
                    .isZero());
        });
    }

    @Test
    void theInboxGivesAMessageOneEffectAndNoneIfItDidNotCommit() {
        application("waybill.outbox.enabled=true", "waybill.inbox.enabled=true", "waybill.inbox.except=printer")
                .withBean(Ledger.class)
                .run(context -> {
                    EncodedMessage twice = broker(context).encode(SALES, new Sale("c", 5));
                    broker(context).forwardAll(List.of(twice, twice));
                    broker(context)
                            .publishAll(
                                    SALES,
                                    Stream.of(1, 2, 3, 6)
                                            .map(cents -> new Sale("c", cents))
                                            .toList());
                    expect(context, "for 5", "for 6");
                    assertThat(rows(context)).containsExactly(5, 6);
                    assertThat(broker(context).deadLetters(SALES, "shop").peek(9))
                            .extracting(DeadLetter::reason)
                            .satisfiesExactly(
                                    reason -> assertThat(reason).contains("unchecked"),
                                    reason -> assertThat(reason).contains("checked"),
                                    reason -> assertThat(reason).contains("rollback-only"));
                });
    }

    @Transactional
    static class Marking {
        @Autowired
        JdbcTemplate jdbc;

        @SubscribeTo(batchSize = "2", batchWait = "1s", attempts = "1")
        void sales(Batch<Sale> batch) {
            batch.forEach(sale -> insert(batch, sale, sale.payload().cents()));
        }

        @SubscribeTo(batchSize = "2", batchWait = "1s", attempts = "1")
        void events(Batch<Placed> batch) {
            batch.forEach(event ->
                    insert(batch, event, Integer.parseInt(event.payload().id())));
        }

        private void insert(Batch<?> batch, Message<?> message, int cents) {
            jdbc.update("INSERT INTO sales VALUES (? + 0 / (? - 1))", cents, cents); // One cent divides by zero.
            batch.markDone(message);
        }
    }

    @Test
    void whatATransactionalBatchMarkedDoneAndRolledBackIsHandledAgain() {
        application().withBean(Marking.class).run(context -> {
            broker(context).publishAll(SALES, List.of(SALE, new Sale("c-1", 1)));
            events(context)
                    .publish(PLACED, new Placed("6"), PublishOptions.defaults().key("k"));
            events(context)
                    .publish(PLACED, new Placed("1"), PublishOptions.defaults().key("k"));
            Contexts.awaitDeadLetter(context, "sales");
            Contexts.awaitDeadLetter(context, "orders");
            assertThat(rows(context)).containsExactly(5, 6);
        });
    }

    static class Slow {
        static final CountDownLatch RUNNING = new CountDownLatch(1);

        @Autowired
        ObjectProvider<JdbcTemplate> jdbc;

        @Autowired
        MessageBroker broker;

        @SubscribeTo
        void on(Sale sale) {
            RUNNING.countDown();
            eventually(() ->
                    assertThat(broker.subscriptions()).allMatch(open -> open.status() == Subscription.Status.CLOSING));
            jdbc.getObject().update("INSERT INTO sales VALUES (?)", sale.cents());
        }
    }

    @Test
    void aDrainingHandlerStillHasTheDataSource() {
        application().withBean(Slow.class).run(context -> {
            String url = context.getEnvironment().getProperty("spring.datasource.url");
            broker(context).publish(SALES, SALE);
            Slow.RUNNING.await();
            context.close();
            assertThat(new JdbcTemplate(new DriverManagerDataSource(url))
                            .queryForList("SELECT cents FROM sales", Integer.class))
                    .containsExactly(5);
        });
    }

    private static List<Integer> rows(ApplicationContext context) {
        return context.getBean(JdbcTemplate.class)
                .queryForList("SELECT cents FROM sales ORDER BY cents", Integer.class);
    }
}
