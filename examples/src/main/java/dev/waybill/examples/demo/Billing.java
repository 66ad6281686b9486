package dev.waybill.examples.demo;

import dev.waybill.MessageBroker;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.events.IntegrationEvent;
import dev.waybill.events.IntegrationEvents;
import dev.waybill.examples.demo.Contracts.OrderCancelled;
import dev.waybill.examples.demo.Contracts.OrderPlaced;
import dev.waybill.examples.demo.Contracts.Price;
import dev.waybill.examples.demo.Contracts.PriceRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** Charges for orders, and refunds cancelled ones. */
final class Billing {
    static final String GROUP = "demo.billing";

    private final MessageBroker broker;
    private final Journal journal;
    private final AtomicBoolean gatewayBusy = new AtomicBoolean();

    Billing(MessageBroker broker, Journal journal) {
        this.broker = broker;
        this.journal = journal;
    }

    void start() {
        RetryPolicy retry = RetryPolicy.defaults().backoff(Duration.ofMillis(200), Duration.ofSeconds(2));
        IntegrationEvents.over(broker)
                .group(SubscribeOptions.group(GROUP).retry(retry))
                .on(Contracts.PLACED, this::charge)
                .on(Contracts.CANCELLED, this::refund)
                .start();
    }

    void failNextCharge() {
        gatewayBusy.set(true);
    }

    private void charge(IntegrationEvent<OrderPlaced> event) throws IOException {
        OrderPlaced order = event.payload();
        if (gatewayBusy.getAndSet(false)) {
            throw new IOException("the card gateway is busy");
        }
        Price price = broker.request(Contracts.PRICES, new PriceRequest(order.item(), order.quantity()));
        String upcast =
                event.publishedVersion() == event.version() ? "" : " (upcast from v" + event.publishedVersion() + ")";
        journal.record("billing", "charged " + order.id() + " EUR " + price.euros() + upcast);
    }

    private void refund(IntegrationEvent<OrderCancelled> event) {
        journal.record("billing", "refunded " + event.payload().id());
    }
}
