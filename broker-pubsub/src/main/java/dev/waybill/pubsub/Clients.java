package dev.waybill.pubsub;

import com.google.api.gax.batching.BatchingSettings;
import com.google.api.gax.core.BackgroundResource;
import com.google.api.gax.core.FixedExecutorProvider;
import com.google.api.gax.core.NoCredentialsProvider;
import com.google.api.gax.grpc.ChannelPoolSettings;
import com.google.api.gax.grpc.GrpcTransportChannel;
import com.google.api.gax.rpc.FixedTransportChannelProvider;
import com.google.api.gax.rpc.StubSettings;
import com.google.api.gax.rpc.UnaryCallSettings;
import com.google.cloud.pubsub.v1.SubscriptionAdminClient;
import com.google.cloud.pubsub.v1.TopicAdminClient;
import com.google.cloud.pubsub.v1.stub.PublisherStub;
import com.google.cloud.pubsub.v1.stub.PublisherStubSettings;
import com.google.cloud.pubsub.v1.stub.SubscriberStub;
import com.google.cloud.pubsub.v1.stub.SubscriberStubSettings;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/** Google's generated clients, each with connections of its own. Thread-safe. */
final class Clients implements AutoCloseable {
    /** Google serves 100 calls at once on a connection and queues the rest, and a receiver makes about six. */
    private static final int RECEIVERS_PER_CONNECTION = 14;

    private static final int PUBLISHING_CONNECTIONS = 4;
    private static final Duration KEEP_ALIVE = Duration.ofSeconds(30);

    private final Target target;
    private final List<PubSubCustomizer> customizers;
    private final ScheduledExecutorService background = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "waybill-pubsub");
        thread.setDaemon(true);
        return thread;
    });
    private final List<BackgroundResource> opened = new ArrayList<>();
    private final Map<SubscriberStub, Integer> receivers = new HashMap<>();
    private final Map<Class<?>, Object> unwrapped = new HashMap<>();
    private @Nullable GrpcTransportChannel emulator;
    private boolean closed;

    private interface Opening<S> {
        S open() throws IOException;
    }

    Clients(Target target, List<PubSubCustomizer> customizers) {
        this.target = target;
        this.customizers = customizers;
    }

    /** A new client for topics, which sends each request as it is, once. */
    PublisherStub publisher() {
        return open(() -> {
            PublisherStubSettings.Builder settings =
                    configured(PublisherStubSettings.newBuilder(), PUBLISHING_CONNECTIONS);
            settings.unaryMethodSettingsBuilders().forEach(Clients::tryOnce);
            // The stub's own batching would merge requests with different ordering keys, which Pub/Sub refuses.
            settings.publishSettings()
                    .setBatchingSettings(
                            BatchingSettings.newBuilder().setIsEnabled(false).build());
            return settings.build().createStub();
        });
    }

    /** A new client for subscriptions, which tries each call once. */
    SubscriberStub subscriber() {
        return open(() -> {
            SubscriberStubSettings.Builder settings = configured(SubscriberStubSettings.newBuilder(), 1);
            settings.unaryMethodSettingsBuilders().forEach(Clients::tryOnce);
            return settings.build().createStub();
        });
    }

    /** A client with room for one more receiver's waiting pulls, until it is {@linkplain #giveBack given back}. */
    synchronized SubscriberStub borrow() {
        SubscriberStub client = receivers.entrySet().stream()
                .filter(users -> users.getValue() < RECEIVERS_PER_CONNECTION)
                .map(Map.Entry::getKey)
                .findAny()
                .orElseGet(this::subscriber);
        receivers.merge(client, 1, Integer::sum);
        return client;
    }

    synchronized void giveBack(SubscriberStub client) {
        receivers.merge(client, -1, Integer::sum);
    }

    /** An administration client for the application, with Google's own timeouts and retries. */
    synchronized <C> Optional<C> unwrap(Class<C> type) {
        if (type != TopicAdminClient.class && type != SubscriptionAdminClient.class) {
            return Optional.empty();
        }
        Opening<BackgroundResource> opening = type == TopicAdminClient.class
                ? () -> TopicAdminClient.create(configured(PublisherStubSettings.newBuilder(), 1)
                        .build()
                        .createStub())
                : () -> SubscriptionAdminClient.create(configured(SubscriberStubSettings.newBuilder(), 1)
                        .build()
                        .createStub());
        return Optional.of(type.cast(unwrapped.computeIfAbsent(type, same -> open(opening))));
    }

    /** Applies the URL and then the customizers. It looks for no credentials, and connects to nothing. */
    synchronized <B extends StubSettings.Builder<?, ?>> B configured(B settings, int connections) {
        settings.setBackgroundExecutorProvider(FixedExecutorProvider.create(background));
        target.address().ifPresent(address -> settings.setEndpoint(address.toString()));
        if (target.isEmulator()) {
            settings.setCredentialsProvider(NoCredentialsProvider.create());
            settings.setTransportChannelProvider(FixedTransportChannelProvider.create(emulator()));
        } else {
            settings.setTransportChannelProvider(SubscriberStubSettings.defaultGrpcTransportProviderBuilder()
                    .setChannelPoolSettings(ChannelPoolSettings.staticallySized(connections))
                    .setMaxInboundMetadataSize(4 << 20) // An error may list every ack id of its request.
                    .setKeepAliveTimeDuration(KEEP_ALIVE)
                    .build());
        }
        customizers.forEach(customizer -> customizer.customize(settings));
        return settings;
    }

    private GrpcTransportChannel emulator() {
        if (emulator == null) {
            Target.Address address = target.address().orElseThrow();
            emulator = GrpcTransportChannel.create(Grpc.newChannelBuilderForAddress(
                            address.host(), address.port(), InsecureChannelCredentials.create())
                    .maxInboundMessageSize(Integer.MAX_VALUE)
                    .build());
            opened.add(emulator);
        }
        return emulator;
    }

    private static void tryOnce(UnaryCallSettings.Builder<?, ?> call) {
        call.setSimpleTimeoutNoRetriesDuration(Duration.ofMinutes(1)).setRetryableCodes(Set.of());
    }

    private synchronized <S extends BackgroundResource> S open(Opening<S> opening) {
        if (closed) {
            throw Calls.closed();
        }
        try {
            S client = opening.open();
            opened.add(client);
            return client;
        } catch (IOException e) {
            throw new TransportException(
                    Fault.DENIED,
                    "Could not load credentials for Pub/Sub. Set up Application Default Credentials, supply others with a PubSubCustomizer, or name an emulator. "
                            + e.getMessage(),
                    e);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        opened.forEach(BackgroundResource::shutdownNow);
        background.shutdownNow();
    }
}
