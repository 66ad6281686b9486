package dev.waybill.examples.hello;

import dev.waybill.BrokerBuilder;
import dev.waybill.MessageBroker;
import dev.waybill.SubscribeOptions;
import dev.waybill.events.EventType;
import dev.waybill.events.IntegrationEvents;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Sends itself one event, through the broker that the environment names. An argument names the instance. */
public final class Hello {
    private static final EventType<Greeting> GREETED =
            EventType.of("greeted", 1, Greeting.class).on("greetings");

    private Hello() {}

    record Greeting(String text) {}

    public static void main(String[] args) throws Exception {
        BrokerBuilder builder = MessageBroker.builder();
        try (MessageBroker broker = (args.length == 0 ? builder : builder.name(args[0])).build()) {
            CompletableFuture<Greeting> received = new CompletableFuture<>();
            IntegrationEvents events = IntegrationEvents.over(broker);
            events.group(SubscribeOptions.broadcast())
                    .on(GREETED, event -> received.complete(event.payload()))
                    .start();
            events.publish(GREETED, new Greeting("Hello from " + broker.name()));
            System.out.println(received.get(1, TimeUnit.MINUTES).text());
        }
    }
}
