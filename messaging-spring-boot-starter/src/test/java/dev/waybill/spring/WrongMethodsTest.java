package dev.waybill.spring;

import static dev.waybill.spring.Contexts.refusal;
import static dev.waybill.spring.Contexts.shop;
import static dev.waybill.spring.Contexts.withContracts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Endpoint;
import dev.waybill.Message;
import dev.waybill.events.IntegrationEvent;
import dev.waybill.spring.Contexts.Cancelled;
import dev.waybill.spring.Contexts.Placed;
import dev.waybill.spring.Contexts.Sale;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.scheduling.annotation.Async;

/** Each nested class has a method that must stop the start, with a message that names it and says why. */
class WrongMethodsTest {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Says {
        String value();
    }

    static Stream<Class<?>> beans() {
        return Stream.of(WrongMethodsTest.class.getDeclaredClasses())
                .filter(type -> type.isAnnotationPresent(Says.class));
    }

    @ParameterizedTest
    @MethodSource("beans")
    void theStartFails(Class<?> bean) {
        withContracts()
                .withBean(Endpoint.class, () -> Endpoint.of("cents", Sale.class, Integer.class))
                .withBean(bean)
                .run(context -> assertThat(refusal(context))
                        .contains(
                                bean.getName() + ".on(",
                                bean.getAnnotation(Says.class).value()));
    }

    @Test
    void aGroupIsNeverMadeUp() {
        shop().withPropertyValues("spring.application.name=")
                .withBean(SubscribeToTest.ByName.class)
                .run(context -> assertThat(refusal(context)).contains("ByName.on(Sale)", "spring.application.name"));
    }

    @Says("one parameter")
    static class TwoParameters {
        @SubscribeTo
        void on(Sale sale, String key) {}
    }

    @Says("must be void")
    static class Returning {
        @SubscribeTo
        Sale on(Sale sale) {
            return sale;
        }
    }

    @Says("static")
    static class Static {
        @SubscribeTo
        static void on(Sale sale) {}
    }

    @Says("@Async")
    static class Asynchronous {
        @Async
        @SubscribeTo
        void on(Sale sale) {}
    }

    @Says("the Topic bean sales has")
    static class OtherPayload {
        @SubscribeTo("sales")
        void on(String sale) {}
    }

    @Says("the Topic bean sales has")
    static class OtherPayloadByPattern {
        @SubscribeTo(pattern = "s.*")
        void on(String sale) {}
    }

    @Says("carries the events")
    static class NoEvent {
        @SubscribeTo("orders")
        void on(Sale sale) {}
    }

    @Says("Name the types that it takes in events")
    static class EventsByPattern {
        @SubscribeTo(pattern = "ord.*")
        void on(Placed placed) {}
    }

    @Says("names no topic")
    static class Nameless {
        @SubscribeTo
        void on(String text) {}
    }

    @Says("what to decode")
    static class Wildcard {
        @SubscribeTo("other")
        void on(Message<?> message) {}
    }

    @Says("could be a batch")
    static class AmbiguousList {
        @SubscribeTo("other")
        void on(List<Sale> sales) {}
    }

    @Says("For a batch, set batchSize")
    static class ListOfBean {
        @SubscribeTo("sales")
        void on(List<Sale> sales) {}
    }

    @Says("take a Batch")
    static class ListOfMessages {
        @SubscribeTo(batchSize = "5")
        void on(List<Message<Sale>> sales) {}
    }

    @Says("takes one message")
    static class BatchOfOne {
        @SubscribeTo(batchSize = "5")
        void on(Sale sale) {}
    }

    @Says("reads plain messages")
    static class EventOnTopic {
        @SubscribeTo("sales")
        void on(IntegrationEvent<Sale> sale) {}
    }

    @Says("Did you mean \"order.placed\"?")
    static class MistypedEvent {
        @SubscribeTo(events = "order.plased")
        void on(Placed placed) {}
    }

    @Says("no regular expression")
    static class Glob {
        @SubscribeTo(pattern = "*.eu")
        void on(Sale sale) {}
    }

    @Says("concurrency must be a whole number")
    static class Range {
        @SubscribeTo(concurrency = "1-5")
        void on(Sale sale) {}
    }

    @Says("placeholder 'absent'")
    static class Unresolved {
        @SubscribeTo("${absent}")
        void on(Sale sale) {}
    }

    @Says("no broker \"audit\"")
    static class NoBroker {
        @SubscribeTo(broker = "audit")
        void on(Sale sale) {}
    }

    @Says("No bean named 'absent'")
    static class NoOptions {
        @SubscribeTo(options = "absent")
        void on(Sale sale) {}
    }

    @Says("A broadcast has no group")
    static class BroadcastGroup {
        @SubscribeTo(broadcast = true, group = "g")
        void on(Sale sale) {}
    }

    @Says("only some of the messages")
    static class Rivals {
        @SubscribeTo
        void on(Sale sale) {}

        @SubscribeTo(pattern = "sal.*")
        void also(Sale sale) {}
    }

    @Says("other options")
    static class UnequalOptions {
        @SubscribeTo(concurrency = "1")
        void on(Placed placed) {}

        @SubscribeTo
        void also(Cancelled cancelled) {}
    }

    @Says("one handler for each type")
    static class SameEventTwice {
        @SubscribeTo
        void on(Placed placed) {}

        @SubscribeTo
        void also(Placed placed) {}
    }

    @Says("return the reply itself")
    static class NoReply {
        @RespondTo("q")
        void on(Sale sale) {}
    }

    @Says("return the reply itself")
    static class LateReply {
        @RespondTo("q")
        CompletableFuture<Sale> on(Sale sale) {
            return new CompletableFuture<>();
        }
    }

    @Says("replies with java.lang.Integer")
    static class OtherReply {
        @RespondTo("cents")
        String on(Sale sale) {
            return "";
        }
    }

    @Says("also answers cents")
    static class TwoResponders {
        @RespondTo
        int on(Sale sale) {
            return 1;
        }

        @RespondTo
        int also(Sale sale) {
            return 2;
        }
    }
}
