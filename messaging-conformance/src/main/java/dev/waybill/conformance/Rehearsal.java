package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.BrokerBuilder;
import dev.waybill.Endpoint;
import dev.waybill.MessageBroker;
import dev.waybill.MessageHandler;
import dev.waybill.Need;
import dev.waybill.PermanentFailureException;
import dev.waybill.Plan;
import dev.waybill.PublishOptions;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.spi.Strikes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;

/**
 * Proves an adapter's plans. Each of a few services has one kind of need. A test creates what their plans list, gives
 * each a user with exactly its permissions, and has them all do their work with provisioning off.
 */
public final class Rehearsal {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Duration SHORT = Duration.ofMillis(50);

    private final Topic<String> plain = Topic.text("eu.orders");
    private final Topic<String> keyed =
            Topic.text("eu.stock").keyedBy(text -> text).partitions(2);
    private final Topic<String> later = Topic.text("reminders");
    private final Endpoint<String, String> echo = Endpoint.of("echo", String.class, String.class);
    private final SubscribeOptions billing = SubscribeOptions.group("billing");
    private final SubscribeOptions patient = SubscribeOptions.group("mail")
            .retry(RetryPolicy.attempts(2).backoff(SHORT, SHORT).durable());
    private final Map<String, List<Need>> services = Map.of(
            "publisher", List.of(new Need.Publish(plain), new Need.Publish(keyed)),
            "worker", List.of(new Need.Subscribe(plain, billing)),
            "orderly", List.of(new Need.Subscribe(keyed, billing)),
            "listener", List.of(new Need.Subscribe(keyed, SubscribeOptions.broadcast())),
            "operator", List.of(new Need.ManageDeadLetters(plain, "billing")),
            "delayer", List.of(new Need.Delay(later, SHORT), new Need.Subscribe(later, patient)),
            "caller", List.of(new Need.Request(echo)),
            "responder", List.of(new Need.Respond(echo)));
    private final BlockingQueue<String> handled = new LinkedBlockingQueue<>();
    private final List<MessageBroker> open = new ArrayList<>();

    /** One rehearsal. Its topics have fixed names, so it needs a broker of its own. */
    public Rehearsal() {}

    /** Each service's plan, by its name. */
    public Map<String, Plan> plans(String url) {
        Map<String, Plan> plans = new TreeMap<>();
        services.forEach((name, needs) ->
                plans.put(name, MessageBroker.builder().url(url).name(name).plan(needs)));
        return plans;
    }

    /**
     * Publishes, subscribes, retries, dead-letters, replays and requests, and fails if any of that does.
     *
     * @param urls gives the URL for a service's name
     */
    public void perform(UnaryOperator<String> urls) throws InterruptedException {
        try {
            connect(urls, "worker")
                    .subscribe(plain, billing, failingFirst("worker", new PermanentFailureException("No.")));
            connect(urls, "orderly")
                    .subscribe(keyed, billing, failingFirst("orderly", new PermanentFailureException("No.")));
            connect(urls, "listener")
                    .subscribe(keyed, SubscribeOptions.broadcast(), message -> handled.add("listener"));
            MessageBroker delayer = connect(urls, "delayer");
            delayer.subscribe(later, patient, failingFirst("delayer", new IllegalStateException("Not yet.")));
            connect(urls, "responder").respond(echo, request -> request.payload());

            MessageBroker publisher = connect(urls, "publisher");
            publisher.publishAll(plain, List.of("a", "b"));
            publisher.publishAll(keyed, List.of("a", "a"));
            delayer.publish(later, "a", PublishOptions.defaults().delay(SHORT));
            assertThat(connect(urls, "caller").request(echo, "question")).isEqualTo("question");
            expect("worker", "worker", "orderly", "orderly", "listener", "listener", "delayer", "delayer");

            open.get(0).close(); // So its dead letter is stored, and the next worker has something to trim.
            MessageBroker operator = connect(urls, "operator");
            assertThat(operator.deadLetters(plain, "billing").peek(2)).hasSize(1);
            assertThat(operator.deadLetters(plain, "billing").replay()).isOne();
            builder(urls, "worker")
                    .decorateTransport(transport -> {
                        transport.unwrap(Strikes.class).ifPresent(Rehearsal::countACrash);
                        return transport;
                    })
                    .subscribe(plain, billing, message -> handled.add("replayed"))
                    .subscriptionFactory(open::add)
                    .build();
            expect("replayed");
        } finally {
            open.forEach(MessageBroker::close);
        }
    }

    private static void countACrash(Strikes strikes) {
        String counter = "0123456789abcdef";
        strikes.addStrike(counter);
        assertThat(strikes.strikes(counter)).isOne();
        strikes.clearStrikes(counter);
    }

    private MessageHandler<String> failingFirst(String service, RuntimeException failure) {
        AtomicBoolean failed = new AtomicBoolean();
        return message -> {
            handled.add(service);
            if (!failed.getAndSet(true)) {
                throw failure;
            }
        };
    }

    private void expect(String... names) throws InterruptedException {
        List<String> got = new ArrayList<>();
        for (String next;
                got.size() < names.length && (next = handled.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS)) != null; ) {
            got.add(next);
        }
        assertThat(got).as("who handled a message").containsExactlyInAnyOrder(names);
    }

    private MessageBroker connect(UnaryOperator<String> urls, String service) {
        MessageBroker broker = builder(urls, service).build();
        open.add(broker);
        return broker;
    }

    private static BrokerBuilder builder(UnaryOperator<String> urls, String service) {
        return MessageBroker.builder()
                .url(urls.apply(service))
                .name(service)
                .provision(false)
                .requestTimeout(PATIENCE);
    }
}
