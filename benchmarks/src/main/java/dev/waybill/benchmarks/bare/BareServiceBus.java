package dev.waybill.benchmarks.bare;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.azure.core.util.UrlBuilder;
import com.azure.messaging.servicebus.ServiceBusClientBuilder;
import com.azure.messaging.servicebus.ServiceBusMessage;
import com.azure.messaging.servicebus.ServiceBusReceiverAsyncClient;
import com.azure.messaging.servicebus.ServiceBusSenderAsyncClient;
import com.azure.messaging.servicebus.ServiceBusSessionReceiverAsyncClient;
import com.azure.messaging.servicebus.administration.ServiceBusAdministrationClient;
import com.azure.messaging.servicebus.administration.ServiceBusAdministrationClientBuilder;
import com.azure.messaging.servicebus.administration.models.CreateSubscriptionOptions;
import com.azure.messaging.servicebus.administration.models.CreateTopicOptions;
import dev.waybill.benchmarks.Confirmations;
import dev.waybill.benchmarks.Contender;
import dev.waybill.benchmarks.Load;
import dev.waybill.benchmarks.Order;
import dev.waybill.benchmarks.Tally;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * The Azure SDK's asynchronous clients, with full batches, deep prefetch and pipelined completions. Keys share a few
 * sessions, each with one batch in flight, which is the fastest way to keep their order.
 */
final class BareServiceBus implements Contender {
    private static final int BATCH = 450;
    private static final int UNORDERED_BATCHES = 4;

    /** Reactor asks for 32 more, and a burst of more than 256 overflows the SDK's buffer and closes the link. */
    private static final int PREFETCH = 220;

    /**
     * Reactor's own schedulers interrupt a thread whose send is confirmed before it has returned. That closes the SDK's
     * wake-up pipe and its connection, and the SDK then repeats batches that were stored.
     */
    private static final Scheduler UNINTERRUPTED = Schedulers.fromExecutor(Schedulers.parallel()::schedule);

    private final ServiceBusClientBuilder clients;
    private final ServiceBusAdministrationClient admin;
    private final Map<String, ServiceBusSenderAsyncClient> senders = new HashMap<>();

    BareServiceBus(String connectionString) {
        clients = new ServiceBusClientBuilder().connectionString(connectionString);
        ServiceBusAdministrationClientBuilder builder =
                new ServiceBusAdministrationClientBuilder().connectionString(connectionString);
        if (connectionString.contains("UseDevelopmentEmulator=true")) {
            int port = Integer.parseInt(connectionString.replaceFirst("^Endpoint=sb://[^:;]+:([0-9]+).*", "$1"));
            builder.addPolicy((call, next) -> {
                UrlBuilder url = UrlBuilder.parse(call.getHttpRequest().getUrl());
                call.getHttpRequest().setUrl(url.setScheme("http").setPort(port).toString());
                return next.process();
            });
        }
        admin = builder.buildClient();
    }

    @Override
    public void prepare(Load load) {
        admin.createTopic(load.topic(), new CreateTopicOptions().setOrderingSupported(true));
        admin.createSubscription(
                load.topic(), Load.GROUP, new CreateSubscriptionOptions().setSessionRequired(load.keyed()));
        sender(load).createMessageBatch().block();
    }

    private ServiceBusSenderAsyncClient sender(Load load) {
        return senders.computeIfAbsent(
                load.topic(), topic -> clients.sender().topicName(topic).buildAsyncClient());
    }

    @Override
    public void publish(Load load) {
        ServiceBusSenderAsyncClient sender = sender(load);
        Flux.fromIterable(load.orders())
                .map(order -> message(load, order))
                .groupBy(message -> requireNonNullElse(message.getSessionId(), ""), 32_768)
                .flatMap(session -> session.buffer(BATCH)
                        .flatMap(
                                batch -> sender.sendMessages(batch).subscribeOn(UNINTERRUPTED),
                                load.keyed() ? 1 : UNORDERED_BATCHES))
                .blockLast();
    }

    @Override
    public void publishOne(Load load, Order order) {
        sender(load).sendMessage(message(load, order)).block();
    }

    private static ServiceBusMessage message(Load load, Order order) {
        ServiceBusMessage message = new ServiceBusMessage(Wire.encode(order)).setContentType(Wire.CONTENT_TYPE);
        Map<String, Object> properties = message.getApplicationProperties();
        properties.put("cloudEvents_specversion", Wire.SPEC_VERSION);
        properties.put("cloudEvents_id", Wire.id());
        properties.put("cloudEvents_source", Wire.SOURCE);
        properties.put("cloudEvents_type", load.topic());
        if (load.keyed()) {
            properties.put("cloudEvents_partitionkey", order.customer());
            message.setSessionId("session-" + Math.floorMod(order.customer().hashCode(), Load.PARTITIONS));
        }
        return message;
    }

    @Override
    public void consume(Load load, Tally tally) throws Exception {
        List<AutoCloseable> open = new ArrayList<>();
        List<ServiceBusReceiverAsyncClient> receivers = load.keyed() ? sessions(load, open) : List.of(shared(load));
        open.addAll(0, receivers);
        Confirmations completions = new Confirmations(load);
        Disposable reading = Flux.fromIterable(receivers)
                .flatMap(receiver -> receiver.receiveMessages().doOnNext(message -> {
                    tally.accept(Wire.decode(message.getBody().toBytes()));
                    receiver.complete(message).subscribe(null, completions::report, () -> completions.report(null));
                }))
                .subscribe(null, completions::report);
        try {
            tally.await();
            completions.await();
        } finally {
            reading.dispose();
            for (AutoCloseable client : open) {
                client.close();
            }
        }
    }

    private ServiceBusReceiverAsyncClient shared(Load load) {
        return clients.receiver()
                .topicName(load.topic())
                .subscriptionName(Load.GROUP)
                .disableAutoComplete()
                .maxAutoLockRenewDuration(Duration.ZERO)
                .prefetchCount(PREFETCH)
                .buildAsyncClient();
    }

    private List<ServiceBusReceiverAsyncClient> sessions(Load load, List<AutoCloseable> open) {
        ServiceBusSessionReceiverAsyncClient sessions = clients.sessionReceiver()
                .topicName(load.topic())
                .subscriptionName(Load.GROUP)
                .disableAutoComplete()
                .prefetchCount(PREFETCH)
                .buildAsyncClient();
        open.add(sessions);
        return IntStream.range(0, Load.PARTITIONS)
                .mapToObj(number -> requireNonNull(
                        sessions.acceptSession("session-" + number).block()))
                .toList();
    }

    @Override
    public void close() {
        senders.values().forEach(ServiceBusSenderAsyncClient::close);
    }
}
