package dev.waybill.pubsub;

import com.google.api.gax.core.NoCredentialsProvider;
import com.google.api.gax.grpc.GrpcTransportChannel;
import com.google.api.gax.rpc.FixedTransportChannelProvider;
import com.google.api.gax.rpc.StubSettings;
import com.google.pubsub.v1.Subscription;
import dev.waybill.testservers.Ports;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ForwardingClientCallListener.SimpleForwardingClientCallListener;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** A channel to the emulator that records requests, and plays the parts of the service that the emulator lacks. */
final class Wiretap implements PubSubCustomizer, ClientInterceptor, AutoCloseable {
    private static final long EMULATED_RETENTION_SECONDS = 7 * 86_400;

    final ManagedChannel channel = Grpc.newChannelBuilderForAddress(
                    Ports.HOST, Emulator.server().port(), InsecureChannelCredentials.create())
            .intercept(this)
            .build();

    private final Queue<Object> requests = new ConcurrentLinkedQueue<>();
    private final List<Rule> rules = new CopyOnWriteArrayList<>();
    private volatile UnaryOperator<Object> rewrite = answer -> answer;

    /** Keeps matching requests from the emulator, and fails each once {@code status} is known. */
    private record Rule(Predicate<Object> matches, AtomicInteger left, CompletableFuture<Status> status) {}

    @Override
    public void customize(StubSettings.Builder<?, ?> settings) {
        settings.setCredentialsProvider(NoCredentialsProvider.create());
        settings.setTransportChannelProvider(
                FixedTransportChannelProvider.create(GrpcTransportChannel.create(channel)));
    }

    <Q> List<Q> sent(Class<Q> type) {
        return requests.stream().filter(type::isInstance).map(type::cast).toList();
    }

    void fail(Status status, Class<?>... types) {
        fail(status, Integer.MAX_VALUE, request -> List.of(types).contains(request.getClass()));
    }

    void fail(Status status, int times, Predicate<Object> matches) {
        rules.add(new Rule(matches, new AtomicInteger(times), CompletableFuture.completedFuture(status)));
    }

    /** Holds the next such request until the result is completed with its failure. */
    CompletableFuture<Status> hold(Class<?> type) {
        Rule rule = new Rule(type::isInstance, new AtomicInteger(1), new CompletableFuture<>());
        rules.add(rule);
        return rule.status();
    }

    <R> void rewrite(Class<R> type, UnaryOperator<R> change) {
        rewrite = answer -> type.isInstance(answer) ? change.apply(type.cast(answer)) : answer;
    }

    void relent() {
        rules.clear();
    }

    @Override
    @SuppressWarnings("unchecked") // Each replacement has its original's type.
    public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        return new SimpleForwardingClientCall<>(next.newCall(method, options)) {
            private volatile Rule struck;

            @Override
            public void start(Listener<R> listener, Metadata headers) {
                super.start(
                        new SimpleForwardingClientCallListener<>(listener) {
                            @Override
                            public void onMessage(R answer) {
                                super.onMessage((R) rewrite.apply(answer));
                            }

                            @Override
                            public void onClose(Status status, Metadata trailers) {
                                var unused = (struck == null
                                                ? CompletableFuture.completedFuture(status)
                                                : struck.status())
                                        .thenAccept(last -> super.onClose(last, trailers));
                            }
                        },
                        headers);
            }

            @Override
            public void sendMessage(Q request) {
                struck = rules.stream()
                        .filter(rule ->
                                rule.matches().test(request) && rule.left().getAndDecrement() > 0)
                        .findFirst()
                        .orElse(null);
                requests.add(request);
                if (struck == null) {
                    super.sendMessage(request instanceof Subscription wanted ? (Q) emulable(wanted) : request);
                }
            }

            @Override
            public void halfClose() {
                if (struck == null) {
                    super.halfClose();
                } else {
                    cancel("struck", null);
                }
            }
        };
    }

    private static Subscription emulable(Subscription wanted) {
        Subscription.Builder changed = wanted.toBuilder();
        if (wanted.getMessageRetentionDuration().getSeconds() > EMULATED_RETENTION_SECONDS) {
            changed.getMessageRetentionDurationBuilder().setSeconds(EMULATED_RETENTION_SECONDS);
        }
        return changed.build();
    }

    @Override
    public void close() {
        channel.shutdownNow();
    }
}
