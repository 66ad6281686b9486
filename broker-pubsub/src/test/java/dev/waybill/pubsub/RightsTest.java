package dev.waybill.pubsub;

import static dev.waybill.SubscribeOptions.group;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.pubsub.v1.GetSubscriptionRequest;
import com.google.pubsub.v1.GetTopicRequest;
import com.google.pubsub.v1.ListTopicSubscriptionsRequest;
import com.google.pubsub.v1.PublishRequest;
import com.google.pubsub.v1.PullRequest;
import com.google.pubsub.v1.Subscription;
import com.google.pubsub.v1.Topic;
import dev.waybill.BrokerAccessException;
import dev.waybill.BrokerUnavailableException;
import dev.waybill.ConfigurationException;
import dev.waybill.Endpoint;
import dev.waybill.MessageBroker;
import dev.waybill.PublishException;
import dev.waybill.ReplyInboxUnavailableException;
import io.grpc.Status;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The emulator has no access control, so the wiretap refuses what a role would not be allowed. */
class RightsTest extends PubSubCase {
    @Test
    void rightsToSendAndReceiveAreEnoughForAllButRequests() {
        Endpoint<String, String> echo = Endpoint.of("echo", String.class, String.class);
        operator.admin().declare(KEYED, "billing");
        operator.admin().declare(echo);
        denyAdministration();
        MessageBroker broker = connect(builder -> builder.provision(false));

        assertThatThrownBy(() -> broker.request(echo, "hello"))
                .isInstanceOf(ReplyInboxUnavailableException.class)
                .hasMessageContaining("pubsub.subscriptions.create");
        List<String> got = payloads(broker, KEYED, group("billing"));
        broker.publish(KEYED, "a1");
        broker.publish(KEYED, "a2");

        eventually(() -> assertThat(got).containsExactly("a1", "a2"));
        assertThat(broker.health().problems()).isEmpty();
    }

    @Test
    void whatIsMissingIsNamedEvenWithoutTheRightToLook() {
        denyAdministration();
        MessageBroker broker = connect(builder -> builder.provision(false));

        assertThatThrownBy(() -> collect(broker, PLAIN, group("billing").withoutDeadLetters()))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(subscription("plain~billing"));
        assertThatThrownBy(() -> broker.publish(PLAIN, "x"))
                .isInstanceOf(PublishException.class)
                .hasMessageContaining(topic("plain"));
    }

    @Test
    void byDefaultNothingIsPublishedWithoutTheRightToSeeWhoKeepsIt() {
        operator.admin().declare(PLAIN);
        denyAdministration();

        assertThatThrownBy(() -> connect().publish(PLAIN, "x"))
                .hasMessageContainingAll("pubsub.topics.get", "provision=false");
        assertThat(wire.sent(PublishRequest.class)).isEmpty();
    }

    @Test
    void missingRightsToConsumeAndPublishAreNamedAtOnce() {
        wire.fail(Status.PERMISSION_DENIED, PullRequest.class, PublishRequest.class);
        MessageBroker broker = connect();

        assertThatThrownBy(() -> collect(broker, PLAIN, group("billing")))
                .isInstanceOf(BrokerAccessException.class)
                .hasMessageContaining("pubsub.subscriptions.consume");
        assertThatThrownBy(() -> broker.publish(PLAIN, "x"))
                .hasMessageContainingAll("pubsub.topics.publish", topic("plain"))
                .isInstanceOfSatisfying(
                        PublishException.class,
                        e -> assertThat(e.isOutcomeUnknown()).isFalse());
        assertThat(wire.sent(PublishRequest.class)).hasSize(1);
    }

    @Test
    void refusedCredentialsAndSilenceFailTheConnection() {
        wire.fail(Status.UNAUTHENTICATED, GetTopicRequest.class);
        assertThatThrownBy(this::connect)
                .isInstanceOf(BrokerAccessException.class)
                .hasMessageContaining("credentials");

        wire.relent();
        wire.fail(Status.UNAVAILABLE, GetTopicRequest.class);
        assertThatThrownBy(() -> connect(builder -> builder.connectTimeout(Duration.ofSeconds(1))))
                .isInstanceOf(BrokerUnavailableException.class)
                .hasMessageContaining("127.0.0.1");
        assertThat(wire.channel.isShutdown())
                .as("the application's channel is shut down")
                .isFalse();
    }

    private void denyAdministration() {
        wire.fail(
                Status.PERMISSION_DENIED,
                Topic.class,
                Subscription.class,
                GetTopicRequest.class,
                GetSubscriptionRequest.class,
                ListTopicSubscriptionsRequest.class);
    }
}
