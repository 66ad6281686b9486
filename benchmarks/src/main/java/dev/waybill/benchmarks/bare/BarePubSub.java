package dev.waybill.benchmarks.bare;

import com.google.api.core.ApiFuture;
import com.google.api.core.ApiFutureCallback;
import com.google.api.core.ApiFutures;
import com.google.api.gax.batching.BatchingSettings;
import com.google.api.gax.core.NoCredentialsProvider;
import com.google.api.gax.grpc.GrpcTransportChannel;
import com.google.api.gax.rpc.FixedTransportChannelProvider;
import com.google.api.gax.rpc.TransportChannelProvider;
import com.google.cloud.pubsub.v1.Publisher;
import com.google.cloud.pubsub.v1.stub.PublisherStub;
import com.google.cloud.pubsub.v1.stub.PublisherStubSettings;
import com.google.cloud.pubsub.v1.stub.SubscriberStub;
import com.google.cloud.pubsub.v1.stub.SubscriberStubSettings;
import com.google.protobuf.Empty;
import com.google.protobuf.UnsafeByteOperations;
import com.google.pubsub.v1.AcknowledgeRequest;
import com.google.pubsub.v1.PublishRequest;
import com.google.pubsub.v1.PubsubMessage;
import com.google.pubsub.v1.PullRequest;
import com.google.pubsub.v1.ReceivedMessage;
import com.google.pubsub.v1.Subscription;
import com.google.pubsub.v1.Topic;
import dev.waybill.benchmarks.Confirmations;
import dev.waybill.benchmarks.Contender;
import dev.waybill.benchmarks.Load;
import dev.waybill.benchmarks.Order;
import dev.waybill.benchmarks.Tally;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * google-cloud-pubsub on the emulator: its Publisher with large batches, and unary pulls from several threads. Its
 * Subscriber would be far slower here, since the emulator gives a stream 100 messages every 50 ms.
 */
final class BarePubSub implements Contender {
    private static final Pattern URL = Pattern.compile("pubsub://([^/?]+).*[?&]emulator=([^&]+).*");
    private static final int PULLERS = 4;

    private final String project;
    private final ManagedChannel channel;
    private final TransportChannelProvider channels;
    private final PublisherStub topics;
    private final SubscriberStub subscriptions;
    private final ExecutorService pullers = Executors.newCachedThreadPool();

    BarePubSub(String url) throws IOException {
        Matcher parts = URL.matcher(url);
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "The bare client needs ?emulator=host:port. Use --contenders=api,events.");
        }
        project = "projects/" + parts.group(1);
        channel = Grpc.newChannelBuilder(parts.group(2), InsecureChannelCredentials.create())
                .maxInboundMessageSize(Integer.MAX_VALUE)
                .build();
        channels = FixedTransportChannelProvider.create(GrpcTransportChannel.create(channel));
        PublisherStubSettings.Builder prompt = PublisherStubSettings.newBuilder()
                .setTransportChannelProvider(channels)
                .setCredentialsProvider(NoCredentialsProvider.create());
        prompt.publishSettings()
                .setBatchingSettings(
                        BatchingSettings.newBuilder().setIsEnabled(false).build());
        topics = prompt.build().createStub();
        subscriptions = SubscriberStubSettings.newBuilder()
                .setTransportChannelProvider(channels)
                .setCredentialsProvider(NoCredentialsProvider.create())
                .build()
                .createStub();
    }

    private String topic(Load load) {
        return project + "/topics/" + load.topic();
    }

    private String subscription(Load load) {
        return project + "/subscriptions/" + load.topic() + "~" + Load.GROUP;
    }

    @Override
    public void prepare(Load load) {
        topics.createTopicCallable()
                .call(Topic.newBuilder().setName(topic(load)).build());
        subscriptions
                .createSubscriptionCallable()
                .call(Subscription.newBuilder()
                        .setName(subscription(load))
                        .setTopic(topic(load))
                        .setAckDeadlineSeconds(60)
                        .setEnableMessageOrdering(load.keyed())
                        .build());
    }

    @Override
    public void publish(Load load) throws Exception {
        Confirmations confirmations = new Confirmations(load);
        ApiFutureCallback<String> callback = new ApiFutureCallback<>() {
            @Override
            public void onSuccess(String id) {
                confirmations.report(null);
            }

            @Override
            public void onFailure(Throwable failure) {
                confirmations.report(failure);
            }
        };
        Publisher publisher = Publisher.newBuilder(topic(load))
                .setChannelProvider(channels)
                .setCredentialsProvider(NoCredentialsProvider.create())
                .setEnableMessageOrdering(load.keyed())
                .setBatchingSettings(BatchingSettings.newBuilder()
                        .setElementCountThreshold(1_000L)
                        .setRequestByteThreshold(1_000_000L)
                        .setDelayThresholdDuration(Duration.ofMillis(100))
                        .build())
                .build();
        try {
            for (Order order : load.orders()) {
                ApiFutures.addCallback(publisher.publish(message(load, order)), callback, Runnable::run);
            }
            publisher.publishAllOutstanding();
            confirmations.await();
        } finally {
            publisher.shutdown();
        }
    }

    @Override
    public void publishOne(Load load, Order order) {
        topics.publishCallable()
                .call(PublishRequest.newBuilder()
                        .setTopic(topic(load))
                        .addMessages(message(load, order))
                        .build());
    }

    private static PubsubMessage message(Load load, Order order) {
        return PubsubMessage.newBuilder()
                .setData(UnsafeByteOperations.unsafeWrap(Wire.encode(order)))
                .setOrderingKey(load.keyed() ? order.customer() : "")
                .putAttributes("ce-specversion", Wire.SPEC_VERSION)
                .putAttributes("ce-id", Wire.id())
                .putAttributes("ce-source", Wire.SOURCE)
                .putAttributes("ce-type", load.topic())
                .putAttributes("content-type", Wire.CONTENT_TYPE)
                .build();
    }

    @Override
    public void consume(Load load, Tally tally) throws Exception {
        Callable<List<Empty>> puller =
                () -> ApiFutures.allAsList(pull(load, tally)).get();
        for (Future<?> done : pullers.invokeAll(Collections.nCopies(PULLERS, puller))) {
            done.get();
        }
    }

    /** Returns the acknowledgements, which it does not wait for. */
    @SuppressWarnings("deprecation") // A pull that waits would sleep for 50 ms at a time.
    private List<ApiFuture<Empty>> pull(Load load, Tally tally) throws InterruptedException {
        PullRequest request = PullRequest.newBuilder()
                .setSubscription(subscription(load))
                .setMaxMessages(1_000)
                .setReturnImmediately(true)
                .build();
        List<ApiFuture<Empty>> acks = new ArrayList<>();
        while (!tally.isComplete()) {
            AcknowledgeRequest.Builder ack = AcknowledgeRequest.newBuilder().setSubscription(subscription(load));
            for (ReceivedMessage received :
                    subscriptions.pullCallable().call(request).getReceivedMessagesList()) {
                tally.accept(Wire.decode(received.getMessage().getData().toByteArray()));
                ack.addAckIds(received.getAckId());
            }
            if (ack.getAckIdsCount() == 0) {
                Thread.sleep(1);
            } else {
                acks.add(subscriptions.acknowledgeCallable().futureCall(ack.build()));
            }
        }
        return acks;
    }

    @Override
    public void close() {
        pullers.shutdownNow();
        topics.close();
        subscriptions.close();
        channel.shutdownNow();
    }
}
