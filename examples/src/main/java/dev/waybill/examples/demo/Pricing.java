package dev.waybill.examples.demo;

import dev.waybill.Message;
import dev.waybill.PermanentFailureException;
import dev.waybill.Responder;
import dev.waybill.examples.demo.Contracts.Price;
import dev.waybill.examples.demo.Contracts.PriceRequest;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Answers price requests. */
final class Pricing implements Responder<PriceRequest, Price> {
    private final Map<String, Integer> euros = new ConcurrentHashMap<>(Map.of("tea", 4, "mug", 9));
    private final Journal journal;

    Pricing(Journal journal) {
        this.journal = journal;
    }

    void list(String item, int price) {
        euros.put(item, price);
    }

    @Override
    public Price respond(Message<PriceRequest> message) {
        PriceRequest request = message.payload();
        Integer each = euros.get(request.item());
        if (each == null) {
            throw new PermanentFailureException("the " + request.item() + " has no price");
        }
        Price price = new Price(each * request.quantity());
        journal.say("pricing", request.quantity() + " x " + request.item() + " is EUR " + price.euros());
        return price;
    }
}
