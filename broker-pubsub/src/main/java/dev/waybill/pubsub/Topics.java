package dev.waybill.pubsub;

import com.google.api.gax.rpc.StatusCode.Code;
import com.google.cloud.pubsub.v1.stub.PublisherStub;
import com.google.pubsub.v1.DeleteTopicRequest;
import com.google.pubsub.v1.GetTopicRequest;
import com.google.pubsub.v1.ListTopicSubscriptionsRequest;
import com.google.pubsub.v1.ListTopicSubscriptionsResponse;
import com.google.pubsub.v1.ListTopicsRequest;
import com.google.pubsub.v1.ListTopicsResponse;
import com.google.pubsub.v1.Topic;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Layout.Keying;
import dev.waybill.spi.TransportException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds, lists, creates and deletes topics. Calls that return no future block. Thread-safe. */
final class Topics {
    /** The most that Pub/Sub puts on a page. */
    private static final int PAGE = 1_000;

    /** A request may have 10 MB, of which attributes take 130 kB at most. */
    private static final int LARGEST_MESSAGE = 9_800_000;

    private static final int ROOM_FOR_A_CAUSE = 50_000;

    private final PublisherStub client;
    private final Calls calls;
    private final Duration timeout;

    Topics(PublisherStub client, Calls calls, Duration timeout) {
        this.client = client;
        this.calls = calls;
        this.timeout = timeout;
    }

    /** Unless it may be created, one that may not be looked at is taken to exist: the right to publish is enough. */
    Layout declare(String name, Destination wanted, boolean create) {
        Optional<Topic> topic = create
                ? Optional.of(Calls.awaitUnless(Code.NOT_FOUND, get(name)).orElseGet(() -> create(name, wanted)))
                : Calls.awaitUnless(Code.PERMISSION_DENIED, get(name));
        Keying keying = topic.map(Blueprints::keying).orElse(Keying.ADOPTED);
        boolean holdsCopies =
                wanted.kind() == Destination.Kind.DEAD_LETTERS || wanted.kind() == Destination.Kind.REDELIVERIES;
        return new Layout(keying, 1, LARGEST_MESSAGE + (holdsCopies ? ROOM_FOR_A_CAUSE : 0));
    }

    /** Whether the topic is known to keep messages for subscriptions that do not exist yet. */
    boolean retains(String name) {
        return Calls.awaitUnless(Code.PERMISSION_DENIED, get(name))
                .filter(Topic::hasMessageRetentionDuration)
                .isPresent();
    }

    /** Whether the topic has any subscription but private ones. */
    CompletableFuture<Boolean> hasGroup(String name, Deadline deadline) {
        return hasGroup(name, "", deadline);
    }

    private CompletableFuture<Boolean> hasGroup(String name, String page, Deadline deadline) {
        return subscriptions(name, page, deadline).thenCompose(answer -> {
            boolean found = !answer.getSubscriptionsList().stream().allMatch(Names::isPrivate);
            return found || answer.getNextPageToken().isEmpty()
                    ? CompletableFuture.completedFuture(found)
                    : hasGroup(name, answer.getNextPageToken(), deadline);
        });
    }

    /** The full names of a topic's subscriptions. */
    List<String> subscriptions(String name) {
        return pages(
                        page -> subscriptions(name, page, Deadline.after(timeout)),
                        ListTopicSubscriptionsResponse::getNextPageToken)
                .flatMap(answer -> answer.getSubscriptionsList().stream())
                .toList();
    }

    private CompletableFuture<ListTopicSubscriptionsResponse> subscriptions(
            String name, String page, Deadline deadline) {
        ListTopicSubscriptionsRequest request = ListTopicSubscriptionsRequest.newBuilder()
                .setTopic(name)
                .setPageSize(PAGE)
                .setPageToken(page)
                .build();
        return calls.retrying(
                Action.LIST_SUBSCRIPTIONS, name, client.listTopicSubscriptionsCallable(), request, deadline);
    }

    /** The full names of a project's topics. */
    Set<String> list(String project) {
        ListTopicsRequest.Builder request =
                ListTopicsRequest.newBuilder().setProject(project).setPageSize(PAGE);
        return pages(
                        page -> calls.retrying(
                                Action.LIST_TOPICS,
                                project,
                                client.listTopicsCallable(),
                                request.setPageToken(page).build(),
                                Deadline.after(timeout)),
                        ListTopicsResponse::getNextPageToken)
                .flatMap(answer -> answer.getTopicsList().stream())
                .map(Topic::getName)
                .collect(Collectors.toUnmodifiableSet());
    }

    /** A page may be short or empty, and only the last has no token. */
    private static <R> Stream<R> pages(Function<String, CompletableFuture<R>> fetch, Function<R, String> nextToken) {
        Stream.Builder<R> pages = Stream.builder();
        String token = "";
        do {
            R page = Calls.await(fetch.apply(token));
            pages.add(page);
            token = nextToken.apply(page);
        } while (!token.isEmpty());
        return pages.build();
    }

    /** Whether it exists and may be looked at. */
    boolean isVisible(String name) {
        try {
            return Calls.awaitUnless(Code.NOT_FOUND, get(name)).isPresent();
        } catch (TransportException e) {
            if (Action.code(e) != Code.PERMISSION_DENIED) {
                throw e;
            }
            return false;
        }
    }

    /** One that is absent counts as deleted, perhaps by an earlier attempt of this call. */
    void delete(String name) {
        DeleteTopicRequest request =
                DeleteTopicRequest.newBuilder().setTopic(name).build();
        Calls.awaitUnless(
                Code.NOT_FOUND,
                calls.retrying(
                        Action.DELETE_TOPIC, name, client.deleteTopicCallable(), request, Deadline.after(timeout)));
    }

    /** No call is open to every role, but a refusal too proves the connection and the credentials. */
    void ping(Target target, Duration patience) {
        GetTopicRequest request = GetTopicRequest.newBuilder()
                .setTopic("projects/" + target.project() + "/topics/waybill.ping")
                .build();
        try {
            Calls.await(calls.retrying(
                    Action.CONNECT, target.toString(), client.getTopicCallable(), request, Deadline.after(patience)));
        } catch (TransportException e) {
            Code code = Action.code(e);
            if (code != Code.NOT_FOUND && code != Code.PERMISSION_DENIED && code != Code.RESOURCE_EXHAUSTED) {
                throw e;
            }
        }
    }

    private CompletableFuture<Topic> get(String name) {
        GetTopicRequest request = GetTopicRequest.newBuilder().setTopic(name).build();
        return calls.retrying(Action.GET_TOPIC, name, client.getTopicCallable(), request, Deadline.after(timeout));
    }

    private Topic create(String name, Destination wanted) {
        return Calls.awaitUnless(
                        Code.ALREADY_EXISTS,
                        calls.retrying(
                                Action.CREATE_TOPIC,
                                name,
                                client.createTopicCallable(),
                                Blueprints.topic(name, wanted),
                                Deadline.after(timeout)))
                .orElseGet(() -> Calls.await(get(name)));
    }
}
