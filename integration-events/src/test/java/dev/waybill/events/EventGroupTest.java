package dev.waybill.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.BrokerUnavailableException;
import dev.waybill.ConfigurationException;
import dev.waybill.MessageBroker;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.memory.InMemoryBroker;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class EventGroupTest extends Shop {
    private static final Cancelled CANCELLATION = new Cancelled("o-1", "c-7");

    @Test
    void aKeysEventsStayInOrderAcrossTypesAndRetries() {
        broker.admin().declare(PLACED.topic(), "billing");
        events.publish(PLACED, ORDER);
        events.publish(CANCELLED, CANCELLATION);
        events.group(BILLING)
                .on(CANCELLED, handled::add)
                .on(PLACED, event -> {
                    if (event.attempt() == 1) {
                        throw new IllegalStateException("busy");
                    }
                    handled.add(event);
                })
                .start();
        settle();

        assertThat(payloads()).containsExactly(ORDER, CANCELLATION);
        assertThat(broker.subscriptions()).hasSize(1);
    }

    @Test
    void theHandleControlsEveryTopic() {
        EventSubscription running = twoTopics(events).start();
        running.pause();
        events.publish(PLACED, ORDER);
        events.publish(NOTED, "hello");
        broker.drain();
        assertThat(handled).isEmpty();

        running.resume();
        broker.drain();
        assertThat(payloads()).containsExactlyInAnyOrder(ORDER, "hello");

        running.close();
        assertThat(running.subscriptions())
                .extracting(Subscription::status)
                .containsExactly(Subscription.Status.CLOSED, Subscription.Status.CLOSED);
    }

    @Test
    void topicsCloseSideBySide() {
        CountDownLatch closing = new CountDownLatch(2);
        MessageBroker slowToClose = (MessageBroker) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {MessageBroker.class}, (proxy, method, args) -> {
                    Object result = method.invoke(broker, args);
                    return result instanceof Subscription real ? closingOnlyWithOthers(real, closing) : result;
                });

        EventSubscription running =
                twoTopics(IntegrationEvents.over(slowToClose)).start();
        running.close();
        assertThat(running.subscriptions()).extracting(Subscription::status).containsOnly(Subscription.Status.CLOSED);
    }

    private static Object closingOnlyWithOthers(Subscription real, CountDownLatch closing) {
        AtomicBoolean counted = new AtomicBoolean();
        return Proxy.newProxyInstance(
                Subscription.class.getClassLoader(), new Class<?>[] {Subscription.class}, (proxy, method, args) -> {
                    if (method.getName().equals("close")) {
                        if (!counted.getAndSet(true)) {
                            closing.countDown();
                        }
                        assertThat(closing.await(60, TimeUnit.SECONDS)).isTrue();
                    }
                    return method.invoke(real, args);
                });
    }

    @Test
    void aHandlerClosesItsOwnGroup() throws Exception {
        CompletableFuture<EventSubscription> running = new CompletableFuture<>();
        CompletableFuture<Subscription.Status> own = new CompletableFuture<>();
        running.complete(events.group("billing")
                .on(PLACED, handled::add)
                .on(NOTED, event -> {
                    running.get().close();
                    own.complete(running.get().subscriptions().get(1).status());
                })
                .start());
        events.publish(NOTED, "stop");
        broker.drain();

        assertThat(own.get(60, TimeUnit.SECONDS)).isEqualTo(Subscription.Status.CLOSING);
    }

    @Test
    void aTopicThatDisagreesStopsTheStartBeforeAnyHandlerRuns() {
        broker.admin().declare(Topic.text("notes").keyed());
        events.publish(PLACED, ORDER);

        assertThatThrownBy(twoTopics(events)::start).isInstanceOf(ConfigurationException.class);
        broker.drain();
        assertThat(broker.subscriptions()).isEmpty();
        assertThat(handled).isEmpty();
    }

    @Test
    void aLaterFailureClosesWhatHadStarted() {
        MessageBroker failsOnNotes = (MessageBroker) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {MessageBroker.class}, (proxy, method, args) -> {
                    if (method.getName().equals("subscribe")
                            && ((Topic<?>) args[0]).name().equals("notes")) {
                        assertThat(broker.subscriptions()).hasSize(1);
                        throw new BrokerUnavailableException("gone", null);
                    }
                    return method.invoke(broker, args);
                });

        assertThatThrownBy(twoTopics(IntegrationEvents.over(failsOnNotes))::start)
                .hasMessage("gone");
        assertThat(broker.subscriptions()).isEmpty();
    }

    @Test
    void refusesTypesThatCannotShareATopic() {
        EventType<String> unkeyed = EventType.of("order.noted", 1, String.class).on("orders");

        assertThatThrownBy(events.group("g")::start).hasMessageContaining("no handlers");
        assertThatThrownBy(group("g", PLACED, unkeyed)::start).hasMessageContainingAll("order.noted", "keyed");
        assertThatThrownBy(group("g", PLACED, PLACED)::start).hasMessageContaining("one handler for each type");
        assertThatThrownBy(group("g", PLACED.adoptingUntyped(3), CANCELLED.adoptingUntyped(1))::start)
                .hasMessageContaining("both adopt");
        assertThat(broker.subscriptions()).isEmpty();
    }

    @Test
    void refusesARegistrationThatWouldStealEvents() {
        group("billing", PLACED).start();

        assertThatThrownBy(group("billing", NOTED, CANCELLED).ignoringOtherTypes()::start)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("billing", "orders", "order.placed v3", "order.cancelled v1");
        assertThatThrownBy(group("billing", PLACED, CANCELLED)::start).isInstanceOf(ConfigurationException.class);
        assertThatThrownBy(group("billing", PLACED.adoptingUntyped(3))::start).hasMessageContaining("untyped");
        assertThatThrownBy(group("billing", PLACED.upcasting(2, Placed.class, same -> same))::start)
                .hasMessageContaining("v2 to v3");
        assertThat(broker.subscriptions()).hasSize(1);
    }

    @Test
    void identicalRegistrationsAreTwoInstances() {
        group("billing", PLACED, CANCELLED).start();
        group("billing", CANCELLED, PLACED).start();
        for (int i = 0; i < 20; i++) {
            events.publish(PLACED, new Placed("o", "c-" + i, "EUR"));
        }
        settle();

        assertThat(broker.subscriptions()).hasSize(2);
        assertThat(payloads()).hasSize(20).doesNotHaveDuplicates();
    }

    @Test
    void otherGroupsTopicsBrokersAndBroadcastsAreNoRivals() {
        group("billing", PLACED).start();
        group("billing", NOTED).start();
        group("refunds", CANCELLED).start();
        events.group(SubscribeOptions.broadcast()).on(PLACED, handled::add).start();
        events.group(SubscribeOptions.broadcast()).on(CANCELLED, handled::add).start();
        try (InMemoryBroker other = InMemoryBroker.create()) {
            IntegrationEvents.over(other)
                    .group("billing")
                    .on(CANCELLED, handled::add)
                    .start();
        }

        assertThat(broker.subscriptions()).hasSize(5);
    }

    @Test
    void aRegistrationEndsWithItsLastInstanceHoweverItIsClosed() {
        EventSubscription first = group("billing", PLACED).start();
        group("billing", PLACED).start();
        first.close();
        assertThatThrownBy(group("billing", CANCELLED)::start).isInstanceOf(ConfigurationException.class);

        broker.stop("billing");
        group("billing", CANCELLED).start().close();
        group("billing", PLACED).start();
        assertThat(broker.subscriptions()).hasSize(1);
    }

    private EventGroup twoTopics(IntegrationEvents over) {
        return over.group("billing").on(PLACED, handled::add).on(NOTED, handled::add);
    }

    /** Each through an {@code IntegrationEvents} of its own, as separate parts of an application would. */
    private EventGroup group(String name, EventType<?>... types) {
        EventGroup group = IntegrationEvents.over(broker).group(name);
        for (EventType<?> type : types) {
            group.on(type, handled::add);
        }
        return group;
    }
}
