package dev.waybill.spring;

import static dev.waybill.spring.Contexts.CANCELLED;
import static dev.waybill.spring.Contexts.PLACED;
import static dev.waybill.spring.Contexts.SALE;
import static dev.waybill.spring.Contexts.SALES;
import static dev.waybill.spring.Contexts.awaitDeadLetter;
import static dev.waybill.spring.Contexts.broker;
import static dev.waybill.spring.Contexts.events;
import static dev.waybill.spring.Contexts.expect;
import static dev.waybill.spring.Contexts.shop;
import static dev.waybill.spring.Contexts.withContracts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Batch;
import dev.waybill.DeadLetter;
import dev.waybill.Endpoint;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.TypeToken;
import dev.waybill.events.EventBatch;
import dev.waybill.events.IntegrationEvent;
import dev.waybill.spring.Contexts.Cancelled;
import dev.waybill.spring.Contexts.Noting;
import dev.waybill.spring.Contexts.OrderEvent;
import dev.waybill.spring.Contexts.Placed;
import dev.waybill.spring.Contexts.Sale;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.samples.shop.Visits;

class SubscribeToTest {
    static class ByType extends Noting {
        @SubscribeTo
        void on(Message<Sale> sale) {
            seen().addAll(List.of(
                    sale.payload(), sale.key().orElseThrow(), sale.group().orElseThrow()));
        }
    }

    @Test
    void theTopicBeanIsFoundByItsPayloadAndTheGroupIsTheApplication() {
        withContracts()
                .withPropertyValues("spring.application.name= web shop ")
                .withBean(ByType.class)
                .run(context -> {
                    broker(context).publish(SALES, SALE);
                    expect(context, SALE, "c-1", "web-shop");
                });
    }

    static class WithPlaceholders extends Noting {
        @SubscribeTo(value = "${topics}", group = "${group:fallback}", concurrency = "${threads}", attempts = "1")
        @SuppressWarnings("unused")
        private void on(String text) throws IOException {
            if (text.equals("bad")) {
                throw new IOException("the disk is full");
            }
            seen().add(text);
        }
    }

    @Test
    void placeholdersAreResolvedAndFailuresArriveUnwrapped() {
        shop().withPropertyValues("topics=a, b", "threads=1", "group=shop")
                .withBean(WithPlaceholders.class)
                .run(context -> {
                    broker(context).publish(Topic.text("a"), "first");
                    expect(context, "first");
                    broker(context).publish(Topic.text("b"), "second");
                    expect(context, "first", "second");

                    broker(context).publish(Topic.text("b"), "bad");
                    DeadLetter letter = awaitDeadLetter(context, "b");
                    assertThat(letter.attempts()).isEqualTo(1);
                    assertThat(letter.reason()).contains("the disk is full").doesNotContain("Invocation");
                });
    }

    static class ByName extends Noting {
        @SubscribeTo("sales")
        void on(Sale sale) {
            seen().add(sale);
        }
    }

    @Test
    void aTopicWithNoBeanKeepsTheKeyingThatItHas() {
        try (MessageBroker producer = MessageBroker.connect("memory://keyed-first")) {
            producer.publish(SALES, SALE);
            shop().withPropertyValues("waybill.url=memory://keyed-first")
                    .withBean(ByName.class)
                    .run(context -> expect(context, SALE));
        }
    }

    static class CreatingKeyed extends Noting {
        @SubscribeTo(value = "sales", keyed = true)
        void on(Sale sale) {
            seen().add(sale);
        }
    }

    @Test
    void aTopicWithNoBeanCanBeCreatedKeyed() {
        shop().withBean(CreatingKeyed.class).run(context -> {
            broker(context).publish(SALES, SALE);
            expect(context, SALE);
        });
    }

    static class Archive extends Noting {
        @SubscribeTo({"sales", "orders"})
        void on(byte[] body) {
            seen().add((char) body[0]);
        }
    }

    @Test
    void bytesAreReadFromTopicsOfAnyTypeWithTheirBeansKeying() {
        withContracts().withBean(Archive.class).run(context -> {
            broker(context).publish(SALES, SALE);
            events(context).publish(PLACED, new Placed("o"));
            expect(context, '{', '{');
        });
    }

    static class ByPattern extends Noting {
        @SubscribeTo(pattern = "feed\\..*", broadcast = true)
        void on(Message<byte[]> message) {
            seen().add(message.topic()
                    + message.payload().length
                    + message.group().isPresent());
        }
    }

    @Test
    void aPatternReadsTheMatchingTopics() {
        try (MessageBroker producer = MessageBroker.connect("memory://feeds")) {
            producer.admin().declare(Topic.bytes("feed.eu"));
            shop().withPropertyValues("waybill.url=memory://feeds")
                    .withBean(ByPattern.class)
                    .run(context -> {
                        producer.publish(Topic.bytes("other"), new byte[1]);
                        producer.publish(Topic.bytes("feed.eu"), new byte[3]);
                        expect(context, "feed.eu3false");
                    });
        }
    }

    static class Batches extends Noting {
        @SubscribeTo(batchSize = "3", batchWait = "1h")
        void list(List<Sale> sales) {
            seen().add(sales);
        }

        @SubscribeTo("numbers")
        void batch(Batch<Integer> numbers) {
            seen().add(numbers.payloads());
        }

        @SubscribeTo("lists")
        void oneList(Message<List<Sale>> message) {
            seen().add(message.payload().get(0));
        }
    }

    @Test
    void aListIsABatchOnlyWhenAskedFor() {
        withContracts().withBean(Batches.class).run(context -> {
            List<Sale> three = List.of(SALE, new Sale("c-1", 6), new Sale("c-1", 7));
            broker(context).publishAll(SALES, three);
            expect(context, three);
            broker(context).publish(Topic.of("numbers", Integer.class), 4);
            expect(context, three, List.of(4));
            broker(context).publish(Topic.of("lists", new TypeToken<List<Sale>>() {}), three);
            expect(context, three, List.of(4), SALE);
        });
    }

    static class TwoEvents extends Noting {
        @SubscribeTo
        void placed(Placed placed) {
            seen().add(placed);
        }

        @SubscribeTo("orders")
        void cancelled(IntegrationEvent<Cancelled> event) {
            seen().add(event.type());
        }
    }

    @Test
    void aGroupsEventMethodsShareOneSubscriptionAndSoTheKeysOrder() {
        withContracts().withBean(TwoEvents.class).run(context -> {
            assertThat(broker(context).subscriptions()).hasSize(1);
            events(context).publish(PLACED, new Placed("o"));
            events(context).publish(CANCELLED, new Cancelled("o"));
            events(context).publish(PLACED, new Placed("o"));
            expect(context, new Placed("o"), "order.cancelled", new Placed("o"));
        });
    }

    static class EventBatches extends Noting {
        @SubscribeTo(
                events = {"order.placed", "order.cancelled"},
                batchSize = "2",
                batchWait = "1h")
        void on(EventBatch<OrderEvent> batch) {
            seen().add(batch.payloads());
        }
    }

    @Test
    void oneMethodTakesSeveralEventTypesInABatch() {
        withContracts().withBean(EventBatches.class).run(context -> {
            events(context).publish(PLACED, new Placed("o"));
            events(context).publish(CANCELLED, new Cancelled("o"));
            expect(context, List.of(new Placed("o"), new Cancelled("o")));
        });
    }

    static class OnlyPlaced extends Noting {
        @SubscribeTo(events = "order.placed", pattern = "ord.*", ignoreOtherEvents = true)
        void on(Placed placed) {
            seen().add(placed);
        }
    }

    @Test
    void eventsAreReadByPatternAndOthersIgnored() {
        withContracts().withBean(OnlyPlaced.class).run(context -> {
            events(context).publish(CANCELLED, new Cancelled("o"));
            events(context).publish(PLACED, new Placed("o"));
            expect(context, new Placed("o"));
            assertThat(broker(context).deadLetters("orders", "shop").count()).hasValue(0);
        });
    }

    static class WithOptions extends Noting {
        @SubscribeTo(options = "careful")
        void on(Message<Sale> sale) {
            seen().add(sale.group().orElseThrow() + sale.attempt());
            if (sale.attempt() == 1) {
                throw new IllegalStateException();
            }
        }
    }

    @Test
    void anOptionsBeanGivesEveryOption() {
        SubscribeOptions careful = SubscribeOptions.group("audit")
                .retry(RetryPolicy.attempts(2).backoff(Duration.ofMillis(1), Duration.ofMillis(1)));
        withContracts()
                .withBean("careful", SubscribeOptions.class, () -> careful)
                .withBean(WithOptions.class)
                .run(context -> {
                    broker(context).publish(SALES, SALE);
                    expect(context, "audit1", "audit2");
                });
    }

    static class Answers {
        @RespondTo
        int cents(Sale sale) {
            return sale.cents();
        }

        @RespondTo(value = "split", concurrency = "2")
        List<Sale> split(Message<Sale> request) {
            return List.of(request.payload(), request.payload());
        }
    }

    @Test
    void respondersTakeTheirEndpointFromABeanOrFromTheirSignature() {
        Endpoint<Sale, Integer> cents = Endpoint.of("cents", Sale.class, Integer.class);
        shop().withPropertyValues("waybill.request-timeout=1m")
                .withBean(Endpoint.class, () -> cents)
                .withBean(Answers.class)
                .run(context -> {
                    assertThat(broker(context).request(cents, SALE)).isEqualTo(5);
                    var split = Endpoint.of("split", TypeToken.of(Sale.class), new TypeToken<List<Sale>>() {});
                    assertThat(broker(context).request(split, SALE)).containsExactly(SALE, SALE);
                });
    }

    @Test
    void aBeanUnderSpringsPackagesIsScanned() {
        shop().withBean(Visits.class)
                .run(context -> assertThat(broker(context).subscriptions())
                        .extracting(Subscription::topic)
                        .containsExactly("visits"));
    }

    static class Cache extends Noting {
        @SubscribeTo(broadcast = true)
        void on(Placed placed) {
            seen().add(placed);
        }
    }

    @Test
    void twoBeansEachGetABroadcastOfOneEventType() {
        withContracts()
                .withBean("one", Cache.class)
                .withBean("two", Cache.class)
                .run(context -> {
                    events(context).publish(PLACED, new Placed("o"));
                    Contexts.eventually(
                            () -> assertThat(context.getBeansOfType(Cache.class).values())
                                    .flatExtracting(Cache::seen)
                                    .containsExactly(new Placed("o"), new Placed("o")));
                });
    }
}
