package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Capability;
import dev.waybill.ConfigurationException;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingException;
import dev.waybill.PublishException;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.Topics;
import dev.waybill.TransactionFencedException;
import dev.waybill.TransactionalHandler;
import dev.waybill.conformance.Call.Op;
import dev.waybill.spi.TransportException.Fault;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Messages can be stored all together or not at all, or else the broker says that it cannot. */
interface TransactionCases {
    @Test
    @Order(2)
    default void transactionStoresEverythingOrNothing(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> orders = rig.textTopic().keyedBy(text -> "k").partitions(2);
        Topic<String> stock = rig.textTopic().keyedBy(text -> "k").partitions(2);
        if (Refusal.isDue(
                broker, Capability.TRANSACTIONS, () -> broker.transaction(sends -> sends.publish(orders, "x")))) {
            return;
        }
        Inbox<String> inbox = new Inbox<>(rig);
        broker.subscribe(Topics.of(orders, stock), rig.name("group"), inbox);
        RuntimeException doubt = new IllegalStateException("Second thoughts.");
        String oversized = "x".repeat(rig.tap(broker).declared(stock).layout().maxMessageBytes() + 1);

        assertThatThrownBy(() -> broker.transaction(sends -> {
                    sends.publish(orders, "abandoned");
                    throw doubt;
                }))
                .isSameAs(doubt);
        assertThatThrownBy(() -> broker.transaction(sends -> {
                    sends.publish(orders, "beside one that is refused");
                    sends.publish(stock, oversized);
                }))
                .isInstanceOf(MessagingException.class);
        rig.tap(broker).fail(Fault.UNAVAILABLE, 1, call -> call.op() == Op.COMMIT);
        assertThatThrownBy(() -> broker.transaction(sends -> sends.publish(
                        orders, "failed", PublishOptions.defaults().id("first"))))
                .isInstanceOfSatisfying(
                        PublishException.class, e -> assertThat(e.messageId()).isEqualTo("first"));
        List<Receipt> receipts = broker.transaction(sends -> {
            sends.publish(orders, "order 1");
            sends.publish(stock, "stock");
            sends.forward(broker.encode(orders, "order 2"));
        });

        assertThat(receipts).extracting(Receipt::topic).containsExactly(orders.name(), stock.name(), orders.name());
        assertThat(Stream.of("order 1", "stock", "order 2").map(inbox::awaitPayload))
                .extracting(message -> new Receipt(message.topic(), message.id(), message.position()))
                .isEqualTo(receipts);
        assertThat(inbox.payloads()).hasSize(3).containsSubsequence("order 1", "order 2");
    }

    @Test
    @Order(2)
    default void outputIsStoredOnceThroughFailuresAndACrash(Rig rig) {
        MessageBroker doomed = rig.connect();
        Feed input = new Feed(rig, rig.keyedTopic().partitions(2));
        Feed output = new Feed(rig, rig.keyedTopic().partitions(2));
        SubscribeOptions options = rig.group(input).options().retry(RetryCases.quickly(3));
        TransactionalHandler<Item> copy = (message, sends) -> {
            sends.publish(output.topic(), message.payload());
            if (message.payload().number() == 2 && message.attempt() == 1) {
                throw new IOException("After the output was added.");
            }
        };
        if (Refusal.isDue(
                doomed, Capability.TRANSACTIONS, () -> doomed.subscribeTransactional(input.topic(), options, copy))) {
            return;
        }
        MessageBroker survivor = rig.connect();
        Group reader = rig.group(output);
        reader.join(survivor);
        Gate gate = rig.gate();
        Sabotage commits = rig.tap(doomed).fail(Fault.UNAVAILABLE, 1, call -> call.op() == Op.COMMIT);
        doomed.subscribeTransactional(input.topic(), options, (message, sends) -> {
            copy.handle(message, sends);
            if (message.payload().equals(new Item("k0", 7))) {
                gate.pass();
            }
        });

        input.publish(survivor, 6, 5);
        input.confirmed().forEach(output::confirm);
        reader.awaitAll();
        input.publish(survivor, 6, 5);
        gate.awaitArrivals(1);
        rig.tap(doomed).crash();
        survivor.subscribeTransactional(input.topic(), options, copy);
        input.publishMarkers(survivor);

        input.confirmed().forEach(output::confirm);
        reader.awaitAll().assertFaultless();
        assertThat(commits.hits()).as("failed commits").isEqualTo(1);
    }

    @Test
    default void instanceWhoseTransactionalIdIsTakenCommitsNothingMore(Rig rig) {
        MessageBroker reader = rig.connect();
        if (Refusal.isDue(reader, Capability.TRANSACTIONS, () -> reader.transaction(sends -> {}))) {
            return;
        }
        Topic<String> topic = rig.textTopic().keyedBy(text -> "k").partitions(1);
        Inbox<String> inbox = rig.inbox(reader, topic);
        String id = rig.name("id");
        MessageBroker old = connectAs(rig, id);
        old.transaction(sends -> sends.publish(topic, "old"));
        MessageBroker young = connectAs(rig, id);
        young.transaction(sends -> sends.publish(topic, "young"));

        for (int i = 0; i < 2; i++) {
            assertThatThrownBy(() -> old.transaction(sends -> sends.publish(topic, "fenced")))
                    .isInstanceOf(TransactionFencedException.class)
                    .hasMessageContaining(id);
        }

        young.transaction(sends -> sends.publish(topic, "marker"));
        inbox.awaitPayload("marker");
        assertThat(inbox.payloads()).containsExactly("old", "young", "marker");
    }

    private static MessageBroker connectAs(Rig rig, String transactionalId) {
        try {
            return rig.connect(builder -> builder.option("transactionalId", transactionalId));
        } catch (ConfigurationException e) {
            assertThat(e).hasMessageContaining("no option");
            return Assumptions.abort("The broker's transactions have no ids.");
        }
    }
}
