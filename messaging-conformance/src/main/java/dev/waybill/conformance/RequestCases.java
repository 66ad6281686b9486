package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.Endpoint;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingException;
import dev.waybill.NoSubscribersException;
import dev.waybill.PermanentFailureException;
import dev.waybill.RemoteHandlerException;
import dev.waybill.RequestOptions;
import dev.waybill.RequestTimeoutException;
import dev.waybill.RespondOptions;
import dev.waybill.Topic;
import dev.waybill.conformance.Call.Op;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.TransportException.Fault;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Request and reply. */
interface RequestCases {
    static Endpoint<String, String> endpoint(Rig rig) {
        return Endpoint.of(rig.name("endpoint"), String.class, String.class);
    }

    @Test
    default void thousandsOfRequestsInFlightEachGetTheirOwnReply(Rig rig) throws Exception {
        Endpoint<String, String> endpoint = endpoint(rig);
        Gate gate = rig.gate();
        rig.connect().respond(endpoint, request -> {
            gate.pass();
            return "re: " + request.payload();
        });
        MessageBroker caller = rig.connect();

        List<CompletableFuture<String>> replies = IntStream.range(0, 3_000)
                .mapToObj(i -> caller.requestAsync(endpoint, "q" + i))
                .toList();
        gate.open();

        for (int i = 0; i < replies.size(); i++) {
            assertThat(rig.result(replies.get(i))).isEqualTo("re: q" + i);
        }
        assertThat(gate.arrivals()).isEqualTo(replies.size());
    }

    @Test
    default void busyHandlersAndRespondersCanAskTheirOwnInstance(Rig rig) {
        MessageBroker broker = rig.connect();
        Endpoint<String, String> inner = endpoint(rig);
        Endpoint<String, String> outer = endpoint(rig);
        broker.respond(inner, Message::correlationId);
        broker.respond(outer, request -> broker.request(inner, request.payload()));
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        Gate gate = rig.gate();
        group.join(broker, message -> {
            gate.pass();
            assertThat(broker.request(outer, "whose flow?")).isEqualTo(message.id());
        });

        feed.publish(broker, 100, 1);
        gate.awaitArrivals(group.options().concurrency());
        gate.open();

        group.awaitAll().assertFaultless();
        assertThat(rig.heard(broker).errors).isEmpty();
    }

    @Test
    default void requestCarriesItsHeadersAndTravelsApartFromTheTopicOfItsName(Rig rig) {
        MessageBroker broker = rig.connect();
        Endpoint<String, String> endpoint = endpoint(rig);
        Topic<String> namesake = Topic.of(endpoint.name(), String.class);
        Inbox<String> published = rig.inbox(broker, namesake);
        Inbox<String> asked = new Inbox<>(rig);
        broker.respond(endpoint, request -> {
            asked.handle(request);
            return "reply";
        });

        broker.publish(namesake, "event");
        assertThat(broker.request(
                        endpoint, "question", RequestOptions.defaults().header("tenant", "語")))
                .isEqualTo("reply");
        broker.publish(namesake, "marker");

        published.await(2);
        assertThat(published.payloads()).containsExactlyInAnyOrder("event", "marker");
        assertThat(asked.messages())
                .extracting(Message::payload, Message::headers, Message::topic, Message::group)
                .containsExactly(tuple("question", Map.of("tenant", "語"), endpoint.name(), Optional.empty()));
    }

    @Test
    default void respondersFailureReachesTheCallerAndIsNotRetried(Rig rig) {
        MessageBroker broker = rig.connect();
        Endpoint<String, String> endpoint = endpoint(rig);
        Inbox<String> asked = new Inbox<>(rig);
        broker.respond(endpoint, request -> {
            asked.handle(request);
            throw request.payload().equals("permanent")
                    ? new PermanentFailureException("No «such» item.")
                    : new IOException("No «such» item.");
        });

        for (String kind : List.of("permanent", "passing")) {
            assertThatThrownBy(() -> broker.request(endpoint, kind))
                    .isInstanceOfSatisfying(RemoteHandlerException.class, e -> {
                        assertThat(e).hasMessage("No «such» item.").hasNoCause();
                        assertThat(e.endpoint()).isEqualTo(endpoint.name());
                        assertThat(e.isPermanent()).isEqualTo(kind.equals("permanent"));
                    });
        }
        Endpoint<Item, String> mistaken = Endpoint.of(endpoint.name(), Item.class, String.class);
        assertThatThrownBy(() -> broker.request(mistaken, new Item("k", 0)))
                .isInstanceOfSatisfying(
                        RemoteHandlerException.class,
                        e -> assertThat(e.isPermanent()).isTrue());

        assertThat(asked.payloads()).containsExactly("permanent", "passing");
        assertThat(rig.heard(broker).retryDelays).isEmpty();
    }

    @Test
    default void replyThatIsTooLargeFailsTheCallerAtOnce(Rig rig) {
        MessageBroker broker = rig.connect();
        Endpoint<String, String> endpoint = endpoint(rig);
        Topic<String> probe = rig.textTopic();
        broker.admin().declare(probe);
        int limit = rig.tap(broker).declared(probe).layout().maxMessageBytes();
        broker.respond(endpoint, request -> "x".repeat(2 * limit));

        assertThatThrownBy(() -> broker.request(endpoint, "everything")).isInstanceOf(RemoteHandlerException.class);
    }

    @Test
    default void failureWithAnyMessageOrNoneReachesTheCaller(Rig rig) {
        MessageBroker broker = rig.connect();
        Endpoint<Integer, String> endpoint = Endpoint.of(rig.name("endpoint"), Integer.class, String.class);
        List<Exception> failures = List.of(
                new IOException(),
                new IOException(""),
                new IOException("語".repeat(1 << 20)),
                new IOException("Cut short: \uD83D"));
        broker.respond(endpoint, request -> {
            throw failures.get(request.payload());
        });

        IntStream.range(0, failures.size())
                .forEach(i -> assertThatThrownBy(() -> broker.request(endpoint, i), "failure %d", i)
                        .isInstanceOf(RemoteHandlerException.class));
    }

    @Test
    default void requestThatNobodyAnswersFailsInTime(Rig rig) {
        MessageBroker broker = rig.connect();
        Endpoint<String, String> endpoint = endpoint(rig);

        Future<String> reply = broker.requestAsync(endpoint, "anyone?", within(200));

        assertThatThrownBy(() -> rig.result(reply))
                .isInstanceOfAny(RequestTimeoutException.class, NoSubscribersException.class)
                .hasMessageContaining(endpoint.name());
    }

    @Test
    default void staleRequestIsSkippedAndALateReplyIsDropped(Rig rig) throws Exception {
        MessageBroker broker = rig.connect();
        Endpoint<String, String> endpoint = endpoint(rig);
        Gate gate = rig.gate();
        Inbox<String> asked = new Inbox<>(rig);
        broker.respond(endpoint, RespondOptions.defaults().concurrency(1), request -> {
            asked.handle(request);
            if (request.payload().equals("slow")) {
                gate.pass();
            }
            return request.payload();
        });
        assertThat(broker.request(endpoint, "warm")).isEqualTo("warm");

        // On a busy machine a short request may go stale before the responder sees it, so ask until one is in time.
        rig.eventually(() -> {
            assertThatThrownBy(() -> broker.request(endpoint, "slow", within(300)))
                    .isInstanceOf(RequestTimeoutException.class);
            assertThat(gate.arrivals()).isPositive();
        });
        assertThatThrownBy(() -> broker.request(endpoint, "stale", within(100)))
                .isInstanceOf(RequestTimeoutException.class);
        Instant gaveUp = Instant.now();
        rig.await("the caller is long gone", () -> Instant.now().isAfter(gaveUp.plusMillis(100)));
        gate.open();

        for (int i = 0; i < 10; i++) {
            assertThat(broker.request(endpoint, "fresh" + i)).isEqualTo("fresh" + i);
        }
        assertThat(asked.payloads()).containsOnlyOnce("slow").doesNotContain("stale");
    }

    @Test
    @Order(1)
    default void manyRestartingRequestersEachGetTheirOwnReplies(Rig rig) throws Exception {
        Endpoint<String, String> echo = endpoint(rig);
        rig.connect().respond(echo, Message::payload);
        List<MessageBroker> callers =
                new ArrayList<>(Stream.generate(rig::connect).limit(10).toList());

        for (int restarted = 0; restarted < callers.size(); restarted++) {
            Map<String, Future<String>> replies = new HashMap<>();
            callers.remove(0).close();
            for (MessageBroker caller : callers) {
                String question = rig.name("question");
                replies.put(question, caller.requestAsync(echo, question));
            }
            MessageBroker newcomer = rig.connect();
            callers.add(newcomer);
            replies.put("first", newcomer.requestAsync(echo, "first"));
            for (Map.Entry<String, Future<String>> reply : replies.entrySet()) {
                assertThat(rig.result(reply.getValue())).isEqualTo(reply.getKey());
            }
        }
    }

    @Test
    default void lostReplyInboxIsMadeAgain(Rig rig) throws Exception {
        Endpoint<String, String> echo = endpoint(rig);
        rig.connect().respond(echo, Message::payload);
        MessageBroker caller = rig.connect();
        assertThat(caller.request(echo, "before")).isEqualTo("before");
        Tap tap = rig.tap(caller);

        Sabotage declaring = tap.fail(Fault.UNAVAILABLE, call -> call.is(Op.DECLARE, Kind.REPLIES));
        tap.fail(Fault.MISSING, 1, call -> call.is(Op.POLL, Kind.REPLIES));
        rig.await("the inbox is being declared again", () -> declaring.hits() > 0);
        assertThat(caller.health().isUp()).as("health without an inbox").isFalse();
        assertThatThrownBy(() -> caller.request(echo, "meanwhile", within(200))).isInstanceOf(MessagingException.class);
        declaring.end();

        rig.await("health is up", () -> caller.health().isUp());
        assertThat(caller.request(echo, "after")).isEqualTo("after");
    }

    private static RequestOptions within(int millis) {
        return RequestOptions.defaults().timeout(Duration.ofMillis(millis));
    }
}
