package dev.waybill.examples.demo;

import dev.waybill.EgressBehavior;
import dev.waybill.IngressBehavior;
import dev.waybill.Message;
import dev.waybill.Outgoing;
import dev.waybill.Receipt;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** A behaviour on both sides: it stamps what this run sends, and skips what an interrupted run left behind. */
final class ThisRunOnly implements EgressBehavior, IngressBehavior {
    private static final String HEADER = "demo-run";

    private final String run = UUID.randomUUID().toString();
    private final Journal journal;

    ThisRunOnly(Journal journal) {
        this.journal = journal;
    }

    @Override
    public CompletableFuture<Receipt> send(Outgoing message, EgressBehavior.Chain chain) {
        return chain.proceed(message.withHeader(HEADER, run));
    }

    @Override
    public void handle(Message<?> message, IngressBehavior.Chain chain) throws Exception {
        if (run.equals(message.headers().get(HEADER))) {
            chain.proceed();
        } else {
            journal.say("behaviour", "skipped a message from another run");
        }
    }
}
