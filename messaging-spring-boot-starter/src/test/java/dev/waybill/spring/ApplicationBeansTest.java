package dev.waybill.spring;

import static dev.waybill.spring.Contexts.PLACED;
import static dev.waybill.spring.Contexts.SALE;
import static dev.waybill.spring.Contexts.SALES;
import static dev.waybill.spring.Contexts.awaitDeadLetter;
import static dev.waybill.spring.Contexts.broker;
import static dev.waybill.spring.Contexts.expect;
import static dev.waybill.spring.Contexts.shop;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Codec;
import dev.waybill.CodecFactory;
import dev.waybill.EgressBehavior;
import dev.waybill.IngressBehavior;
import dev.waybill.InvalidMessageException;
import dev.waybill.Message;
import dev.waybill.MessagingObserver;
import dev.waybill.PermanentFailureException;
import dev.waybill.Topic;
import dev.waybill.TypeToken;
import dev.waybill.json.JsonCodec;
import dev.waybill.spring.Contexts.Noting;
import dev.waybill.spring.Contexts.Placed;
import dev.waybill.spring.Contexts.Sale;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.validation.autoconfigure.ValidationAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;

class ApplicationBeansTest {
    private static final Topic<Sale> UNKEYED = Topic.of("sales", Sale.class);

    static class Behaviors extends Noting {
        @Bean
        @Order(2)
        IngressBehavior inner() {
            return noting("inner");
        }

        @Bean
        @Order(1)
        IngressBehavior outer() {
            return noting("outer");
        }

        @Bean(defaultCandidate = false)
        IngressBehavior forOneSubscription() {
            return noting("unwanted");
        }

        @Bean
        EgressBehavior tenant() {
            return (message, chain) -> chain.proceed(message.withHeader("tenant", "acme"));
        }

        @Bean
        MessagingObserver observer() {
            return new MessagingObserver() {
                @Override
                public void onDeadLetter(Message<?> message, Throwable error) {
                    seen().add("dead");
                }
            };
        }

        @SubscribeTo("sales")
        void on(Message<Sale> sale) {
            seen().add(sale.headers().get("tenant"));
            throw new PermanentFailureException("No.");
        }

        private IngressBehavior noting(String name) {
            return (message, chain) -> {
                seen().add(name);
                chain.proceed();
            };
        }
    }

    @Test
    void behavioursAndObserversApplyInTheirOrder() {
        shop().withUserConfiguration(Behaviors.class).run(context -> {
            broker(context).publish(UNKEYED, SALE);
            expect(context, "outer", "inner", "acme", "dead");
        });
    }

    static class Codecs {
        @Bean
        Codec<Placed> placed() {
            return Codec.of(
                    "text/plain", placed -> placed.id().getBytes(UTF_8), body -> new Placed(new String(body, UTF_8)));
        }
    }

    @Test
    void aCodecBeanServesItsTypeAndTheApplicationsMapperTheRest() {
        var upperCase = shop(JacksonAutoConfiguration.class)
                .withPropertyValues("spring.jackson.property-naming-strategy=UPPER_CAMEL_CASE")
                .withUserConfiguration(Codecs.class);
        upperCase.run(context -> {
            assertThat(broker(context).encode(PLACED.topic(), new Placed("o")).body())
                    .asString(UTF_8)
                    .isEqualTo("o");
            assertThat(broker(context).encode(SALES, SALE).body())
                    .asString(UTF_8)
                    .contains("\"Cents\":5");
        });
        upperCase
                .withBean(CodecFactory.class, JsonCodec::create)
                .run(context -> assertThat(broker(context).encode(SALES, SALE).body())
                        .asString(UTF_8)
                        .contains("\"cents\":5"));
    }

    static class InBatches extends Noting {
        @SubscribeTo(value = "sales", batchSize = "3")
        void on(List<Sale> sales) {
            seen().addAll(sales);
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {SubscribeToTest.ByName.class, InBatches.class})
    void beanValidationRefusesAPublishAndDeadLettersOnlyTheInvalid(Class<?> handler) {
        shop(ValidationAutoConfiguration.class).withBean(handler).run(context -> {
            assertThatThrownBy(() -> broker(context).publish(UNKEYED, new Sale("c", -1)))
                    .isInstanceOf(InvalidMessageException.class)
                    .hasMessageContaining("Sale is invalid: cents");
            assertThatThrownBy(() -> broker(context)
                            .publish(Topic.of("lists", new TypeToken<List<Sale>>() {}), List.of(new Sale("c", 0))))
                    .isInstanceOf(InvalidMessageException.class);

            broker(context)
                    .publishAll(
                            Topic.text("sales"),
                            List.of("{\"customer\":\"c\",\"cents\":-1}", "{\"customer\":\"c-1\",\"cents\":5}"));
            assertThat(awaitDeadLetter(context, "sales").reason()).contains("Sale is invalid: cents");
            expect(context, SALE);
        });
    }

    @Test
    void beanValidationCanBeSwitchedOff() {
        shop(ValidationAutoConfiguration.class)
                .withPropertyValues("waybill.validation=false")
                .withBean(SubscribeToTest.ByName.class)
                .run(context -> {
                    broker(context).publish(UNKEYED, new Sale("c", -1));
                    expect(context, new Sale("c", -1));
                });
    }
}
