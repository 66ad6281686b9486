package dev.waybill.examples.demo;

import static dev.waybill.examples.demo.Contracts.CANCELLED;
import static dev.waybill.examples.demo.Contracts.PLACED;
import static dev.waybill.examples.demo.Contracts.PLACED_V1;
import static dev.waybill.examples.demo.Contracts.PRICES;

import dev.waybill.DeadLetters;
import dev.waybill.MessageBroker;
import dev.waybill.events.IntegrationEvents;
import dev.waybill.examples.demo.Contracts.OrderCancelled;
import dev.waybill.examples.demo.Contracts.OrderPlaced;
import dev.waybill.examples.demo.Contracts.OrderPlacedV1;

/** Plays the shop, and checks what the other services make of each order. */
final class Story {
    private final MessageBroker broker;
    private final IntegrationEvents events;
    private final Journal journal;
    private final Pricing pricing;
    private final Billing billing;

    Story(MessageBroker broker, Journal journal) {
        this.broker = broker;
        this.events = IntegrationEvents.over(broker);
        this.journal = journal;
        this.pricing = new Pricing(journal);
        this.billing = new Billing(broker, journal);
    }

    void play() throws InterruptedException {
        startServices();
        anOrder();
        anOldVersion();
        aRetry();
        aDeadLetter();
    }

    private void startServices() {
        journal.heading("Starting. After a run that was killed, the broker may take a minute to notice.");
        broker.respond(PRICES, pricing);
        journal.say("pricing", "answers requests on " + PRICES.name());
        billing.start();
        journal.say("billing", "handles events on " + PLACED.topic().name());
        journal.say("behaviour", "stamps each message with this run's id, and checks it on arrival");
    }

    private void anOrder() throws InterruptedException {
        journal.heading("1. An order, priced by request and reply");
        place(new OrderPlaced("o-1", "c-1", "tea", 3));
        journal.expect("charged o-1 EUR 12");
    }

    private void anOldVersion() throws InterruptedException {
        journal.heading("2. An old till publishes version 1, which has no quantity");
        journal.say("old till", "places o-2: mug");
        events.publish(PLACED_V1, new OrderPlacedV1("o-2", "c-2", "mug"));
        journal.expect("charged o-2 EUR 9 (upcast from v1)");
    }

    private void aRetry() throws InterruptedException {
        journal.heading("3. A charge fails once, and the customer's next event waits for the retry");
        billing.failNextCharge();
        place(new OrderPlaced("o-3", "c-3", "mug", 2));
        journal.say("shop", "cancels o-3");
        events.publish(CANCELLED, new OrderCancelled("o-3", "c-3"));
        journal.expect("charged o-3 EUR 18", "refunded o-3");
    }

    private void aDeadLetter() throws InterruptedException {
        journal.heading("4. An order that cannot succeed is kept, and replayed once the cause is fixed");
        DeadLetters dead = broker.deadLetters(PLACED.topic(), Billing.GROUP);
        String id = place(new OrderPlaced("o-4", "c-4", "kettle", 1));
        journal.expect("dead-lettered the order");

        journal.say("operator", "prices the kettle at EUR 30, and replays the order");
        pricing.list("kettle", 30);
        Journal.check("1 replayed", dead.replay(letter -> letter.id().equals(id)) + " replayed");
        journal.expect("charged o-4 EUR 30");

        if (dead.count().orElse(0) > 0) {
            journal.say(
                    "operator",
                    "discards " + dead.discard(letter -> !letter.id().equals(id)) + " left by another run");
        }
        dead.count().ifPresent(count -> Journal.check("0 dead letters", count + " dead letters"));
    }

    private String place(OrderPlaced order) {
        journal.say("shop", "places " + order.id() + ": " + order.quantity() + " x " + order.item());
        return events.publish(PLACED, order).id();
    }
}
