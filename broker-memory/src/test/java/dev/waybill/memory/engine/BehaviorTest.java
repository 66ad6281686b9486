package dev.waybill.memory.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.DeadLetter;
import dev.waybill.EgressBehavior;
import dev.waybill.EncodedMessage;
import dev.waybill.Endpoint;
import dev.waybill.IngressBehavior;
import dev.waybill.Message;
import dev.waybill.PermanentFailureException;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.RemoteHandlerException;
import dev.waybill.RespondOptions;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.memory.InMemoryBroker;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class BehaviorTest {
    private static final Topic<String> NOTES = Topic.text("notes");
    private static final Endpoint<String, String> ECHO = Endpoint.of("echo", String.class, String.class);

    private final List<String> log = new CopyOnWriteArrayList<>();

    private IngressBehavior around(String name) {
        return (message, chain) -> {
            log.add(name + ">");
            chain.proceed();
            log.add("<" + name);
        };
    }

    @Test
    void theFirstRegisteredIsOutermostAndASubscriptionsOwnAreInnermost() {
        try (InMemoryBroker broker = InMemoryBroker.create(
                builder -> builder.ingressFactory(self -> around("a")).ingress(around("b")))) {
            broker.subscribe(NOTES, SubscribeOptions.group("g").behavior(around("own")), message -> log.add("handler"));
            broker.publish(NOTES, "note");
            broker.drain();
            assertThat(log).containsExactly("a>", "b>", "own>", "handler", "<own", "<b", "<a");

            log.clear();
            broker.respond(ECHO, RespondOptions.defaults().behavior(around("own")), Message::payload);
            assertThat(broker.request(ECHO, "hi")).isEqualTo("hi");
            assertThat(log).containsExactly("a>", "b>", "own>", "<own", "<b", "<a");
        }
    }

    @Test
    void notGoingOnSettlesAMessageWithoutDecodingIt() {
        Topic<Integer> numbers = Topic.of("notes", Integer.class);
        try (InMemoryBroker broker = InMemoryBroker.create()) {
            Subscription filter = broker.subscribe(
                    numbers,
                    SubscribeOptions.group("g").behavior((message, chain) -> log.add("skipped")),
                    message -> log.add("handler"));
            broker.publish(NOTES, "not a number");
            broker.drain();
            filter.close();
            broker.subscribe(NOTES, "g", message -> log.add("again"));
            broker.drain();

            assertThat(log).containsExactly("skipped");
            assertThat(broker.deadLetters(NOTES, "g").count()).hasValue(0);
        }
    }

    @Test
    void aCallerHearsAtOnceThatABehaviourKeptItsRequestBack() {
        try (InMemoryBroker broker = InMemoryBroker.create(builder -> builder.ingress((message, chain) -> {}))) {
            broker.respond(ECHO, Message::payload);

            assertThatThrownBy(() -> broker.request(ECHO, "hi"))
                    .isInstanceOf(RemoteHandlerException.class)
                    .hasMessageContaining("behaviour");
        }
    }

    @Test
    void aReplacedMessageReachesTheHandlerAndTheOriginalTheDeadLetters() {
        IngressBehavior decrypt =
                (message, chain) -> chain.proceed(message.encoded().withBody("clear".getBytes(UTF_8)));
        try (InMemoryBroker broker = InMemoryBroker.create(builder -> builder.ingress(decrypt))) {
            broker.subscribe(NOTES, "g", message -> {
                log.add(message.payload() + " " + message.id());
                throw new PermanentFailureException("no");
            });
            broker.publish(NOTES, "cipher", PublishOptions.defaults().id("n-1"));
            broker.drain();

            assertThat(log).containsExactly("clear n-1");
            assertThat(broker.deadLetters(NOTES, "g").peek(1).get(0).body())
                    .asString(UTF_8)
                    .isEqualTo("cipher");
        }
    }

    @Test
    void aBehaviourSeesTheFailureOfAPublishThatTheHandlerDidNotWaitFor() {
        Topic<String> out = Topic.text("out");
        try (InMemoryBroker broker = InMemoryBroker.create(builder -> builder.ingress(around("dedup")))) {
            broker.subscribe(NOTES, "g", message -> {
                var unused = broker.publishAsync(out, "effect");
            });
            broker.failNextPublish(out);
            broker.publish(NOTES, "note");
            broker.advance(Duration.ofSeconds(1));

            assertThat(log).containsExactly("dedup>", "dedup>", "<dedup");
            assertThat(broker.published(out)).containsExactly("effect");
        }
    }

    @Test
    void egressWrapsPublishesRequestsRepliesAndEncodingButNotForwarding() {
        EgressBehavior stamp = (message, chain) -> {
            log.add(message.kind() + " " + message.payload());
            return chain.proceed(message.withHeader("stamp", message.id()));
        };
        EgressBehavior shout = (message, chain) -> chain.proceed(message.withPayload(message.payload() + "!"));
        try (InMemoryBroker broker =
                InMemoryBroker.create(builder -> builder.egress(stamp).egressFactory(self -> shout))) {
            broker.respond(ECHO, Message::payload);

            Receipt receipt = broker.publish(NOTES, "one");
            assertThat(broker.request(ECHO, "two")).isEqualTo("two!!");
            EncodedMessage encoded = broker.encode(NOTES, "three");
            assertThat(broker.published(NOTES)).containsExactly("one!");
            broker.forward(encoded);

            assertThat(log).containsExactly("PUBLISH one", "REQUEST two", "REPLY two!", "PUBLISH three");
            assertThat(broker.published(NOTES)).containsExactly("one!", "three!");
            assertThat(broker.messages(NOTES))
                    .extracting(message -> message.headers().get("stamp"))
                    .containsExactly(receipt.id(), encoded.id());
        }
    }

    @Test
    void anEgressBehaviourMayRefuseOrRetry() {
        Topic<String> keyed = NOTES.keyedBy(note -> "k");
        EgressBehavior retry = (message, chain) -> {
            if (message.payload().equals("secret")) {
                throw new IllegalStateException("not allowed");
            }
            return chain.proceed(message).exceptionallyCompose(failure -> chain.proceed(message));
        };
        try (InMemoryBroker broker = InMemoryBroker.create(builder -> builder.egress(retry))) {
            broker.failNextPublish(keyed);
            broker.publish(keyed, "retried");

            assertThatThrownBy(() -> broker.publish(keyed, "secret")).isInstanceOf(IllegalStateException.class);
            assertThat(broker.publishAsync(keyed, "secret")).isCompletedExceptionally();
            assertThat(broker.published(keyed)).containsExactly("retried");
        }
    }

    @Test
    void aHandlersLaterKeyedPublishDoesNotJumpItsFailedOne() {
        Topic<String> out = Topic.text("out").keyedBy(text -> "k");
        try (InMemoryBroker broker = InMemoryBroker.create()) {
            broker.subscribe(NOTES, "g", message -> {
                broker.publishAsync(out, "created")
                        .handle((receipt, failure) -> "ignored")
                        .join();
                var unused = broker.publishAsync(out, "paid");
            });
            broker.failNextPublish(out);
            broker.publish(NOTES, "note");
            broker.advance(Duration.ofSeconds(1));

            assertThat(broker.published(out)).containsExactly("created", "paid");
        }
    }

    @Test
    void anExceptionThatCannotDescribeItselfIsDeadLetteredLikeAnyOther() {
        try (InMemoryBroker broker = InMemoryBroker.create()) {
            broker.subscribe(NOTES, SubscribeOptions.group("g").retry(RetryPolicy.attempts(1)), message -> {
                throw new IOException() {
                    @Override
                    public String getMessage() {
                        throw new IllegalStateException();
                    }
                };
            });
            broker.publish(NOTES, "note");
            broker.drain();

            assertThat(broker.deadLetters(NOTES, "g").peek(5))
                    .singleElement()
                    .extracting(DeadLetter::reason)
                    .asString()
                    .contains("BehaviorTest$");
        }
    }
}
