package dev.waybill.testservers.servicebus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.azure.core.amqp.exception.AmqpErrorCondition;
import com.azure.messaging.servicebus.ServiceBusMessage;
import com.azure.messaging.servicebus.administration.models.CreateQueueOptions;
import com.azure.messaging.servicebus.administration.models.CreateRuleOptions;
import com.azure.messaging.servicebus.administration.models.CreateSubscriptionOptions;
import com.azure.messaging.servicebus.administration.models.CreateTopicOptions;
import com.azure.messaging.servicebus.administration.models.QueueProperties;
import com.azure.messaging.servicebus.administration.models.SubscriptionProperties;
import com.azure.messaging.servicebus.administration.models.TopicProperties;
import com.azure.messaging.servicebus.models.ServiceBusReceiveMode;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ManagementTest extends StandInCase {
    private static final Duration FIVE_MINUTES = Duration.ofMinutes(5);

    @Test
    void settingsComeBackAsGivenInAnyLetterCase() {
        String metadata = "<ü & \"x\">\r\n";
        admin.createTopic("Shop/Orders", new CreateTopicOptions().setUserMetadata(metadata));
        admin.createSubscription(
                "shop/orders",
                "Billing",
                new CreateSubscriptionOptions()
                        .setSessionRequired(true)
                        .setLockDuration(Duration.ofSeconds(5))
                        .setMaxDeliveryCount(Integer.MAX_VALUE)
                        .setAutoDeleteOnIdle(FIVE_MINUTES)
                        .setDeadLetteringOnMessageExpiration(true));
        var topic = admin.getTopic("SHOP/ORDERS");
        var subscription = admin.getSubscription("SHOP/orders", "billing");

        assertThat(topic.getUserMetadata()).isEqualToNormalizingNewlines(metadata);
        assertThat(topic.getMaxMessageSizeInKilobytes()).isEqualTo(256);
        assertThat(topic.getDefaultMessageTimeToLive()).isGreaterThan(Duration.ofDays(10_000_000));
        assertThat(subscription.isSessionRequired()).isTrue();
        assertThat(subscription.isDeadLetteringOnMessageExpiration()).isTrue();
        assertThat(subscription.getLockDuration()).hasSeconds(5);
        assertThat(subscription.getMaxDeliveryCount()).isEqualTo(Integer.MAX_VALUE);
        assertThat(subscription.getAutoDeleteOnIdle()).isEqualTo(FIVE_MINUTES);
        assertThat(server.entities()).containsExactly("Shop/Orders", "Shop/Orders/subscriptions/Billing");
        assertThat(admin.getNamespaceProperties().getMessagingSku()).hasToString("Standard");
    }

    @Test
    void queuesAndTopicsShareOneSetOfNames() {
        admin.createQueue("x");

        assertRefused(409, "already exists", () -> admin.createQueue("X"));
        assertRefused(409, "already exists", () -> admin.createTopic("x"));
        assertRefused(404, "could not be found", () -> admin.createSubscription("x", "s"));
    }

    @Test
    void whatIsMissingIsReportedSo() {
        admin.createTopic("t");

        assertThat(admin.getQueueExists("none")).isFalse();
        assertThat(admin.getTopicExists("none")).isFalse();
        assertThat(admin.getSubscriptionExists("t", "none")).isFalse();
        assertRefused(404, "'none'", () -> admin.deleteQueue("none"));
        assertRefused(404, "'none'", () -> admin.createSubscription("none", "s"));
        assertRefused(AmqpErrorCondition.NOT_FOUND, "'none'", () -> send("none", "x"));
        assertRefused(
                AmqpErrorCondition.NOT_FOUND, "t/subscriptions/none", () -> take(receiver("t/subscriptions/none")));
        assertRefused(AmqpErrorCondition.NOT_FOUND, "'none'", () -> peek("none"));
    }

    @Test
    void namesFollowAzuresRules() {
        admin.createQueue("q".repeat(260));
        admin.createTopic("t");
        admin.createSubscription("t", "s".repeat(50));

        assertRefused(400, "260", () -> admin.createQueue("q".repeat(261)));
        assertRefused(400, "50", () -> admin.createSubscription("t", "s".repeat(51)));
        assertRefused(400, "50", () -> admin.createRule("t", "r".repeat(51), "s".repeat(50), new CreateRuleOptions()));
        assertRefused(400, "letters", () -> admin.createSubscription("t", "a/b"));
        for (String name : List.of("-a", "a.", "a b", "a:b", "é", "$a", "a//b")) {
            assertRefused(400, "letters", () -> admin.createTopic(name));
        }
    }

    @Test
    void settingsOutsideAzuresLimitsAreRefused() {
        assertBad("LockDuration", new CreateQueueOptions().setLockDuration(FIVE_MINUTES.plusSeconds(1)));
        assertBad("LockDuration", new CreateQueueOptions().setLockDuration(Duration.ofSeconds(4)));
        assertBad("AutoDeleteOnIdle", new CreateQueueOptions().setAutoDeleteOnIdle(FIVE_MINUTES.minusSeconds(1)));
        assertBad("DefaultMessageTimeToLive", new CreateQueueOptions().setDefaultMessageTimeToLive(Duration.ZERO));
        assertBad("MaxDeliveryCount", new CreateQueueOptions().setMaxDeliveryCount(0));
        assertBad("MaxSizeInMegabytes", new CreateQueueOptions().setMaxSizeInMegabytes(1));
        assertBad("MaxMessageSizeInKilobytes", new CreateQueueOptions().setMaxMessageSizeInKilobytes(1024));
        assertBad("UserMetadata", new CreateQueueOptions().setUserMetadata("m".repeat(1025)));
        assertBad("does not model EnablePartitioning", new CreateQueueOptions().setPartitioningEnabled(true));
        assertBad("does not model ForwardTo", new CreateQueueOptions().setForwardTo("other"));
        assertThat(server.entities()).isEmpty();
    }

    private void assertBad(String words, CreateQueueOptions options) {
        assertRefused(400, words, () -> admin.createQueue("q", options));
    }

    @Test
    void anUpdateChangesAllButWhatIsFixedAtCreation() {
        var withSessions = admin.createQueue("q", new CreateQueueOptions().setSessionRequired(true));
        admin.deleteQueue("q");
        admin.createQueue("q");
        admin.updateQueue(admin.getQueue("q").setLockDuration(FIVE_MINUTES));

        assertThat(view("q").description()).containsEntry("LockDuration", "PT5M");
        assertRefused(400, "RequiresSession", () -> admin.updateQueue(withSessions));
    }

    @Test
    void listsComeInPages() {
        admin.createTopic("t");
        admin.createQueue("Queue");
        List<String> names = IntStream.range(100, 201).mapToObj(i -> "S" + i).toList();
        names.forEach(name -> admin.createSubscription("t", name));

        assertThat(admin.listSubscriptions("t")
                        .streamByPage()
                        .map(page -> page.getValue().size()))
                .containsExactly(100, 1);
        assertThat(admin.listSubscriptions("t").stream().map(SubscriptionProperties::getSubscriptionName))
                .isEqualTo(names);
        assertThat(admin.listQueues()).extracting(QueueProperties::getName).containsExactly("queue");
        assertThat(admin.listTopics()).extracting(TopicProperties::getName).containsExactly("t");
    }

    @Test
    void countsTellActiveScheduledAndDeadApart() {
        admin.createQueue("q");
        send("q", "1", "2", "3");
        sender("q").scheduleMessage(new ServiceBusMessage("4"), inAnHour());
        var receiver = receiver("q");
        receiver.deadLetter(take(receiver));
        take(receiver);
        var counts = admin.getQueueRuntimeProperties("q");

        assertThat(List.of(
                        counts.getActiveMessageCount(),
                        counts.getScheduledMessageCount(),
                        counts.getDeadLetterMessageCount()))
                .containsExactly(2, 1, 1);
        assertThat(counts.getTotalMessageCount()).isEqualTo(4);
        assertThat(counts.getSizeInBytes()).isPositive();
    }

    @Test
    void deletingATopicTakesItsSubscriptionsAndLinks() {
        admin.createTopic("t");
        admin.createSubscription("t", "s");
        var waiting = CompletableFuture.runAsync(() -> take(receiver("t/subscriptions/s")));
        await().until(() -> view("t/subscriptions/s").links() == 1);
        admin.deleteTopic("t");

        assertThat(server.entities()).isEmpty();
        assertRefused(AmqpErrorCondition.LINK_DETACH_FORCED, "deleted", waiting::join);
    }

    @Test
    void sendsKeepAQueueFromIdleDeletionButNotASubscription() {
        admin.createQueue("q", new CreateQueueOptions().setAutoDeleteOnIdle(FIVE_MINUTES));
        admin.createTopic("t");
        admin.createSubscription("t", "s", new CreateSubscriptionOptions().setAutoDeleteOnIdle(FIVE_MINUTES));
        server.advance(Duration.ofMinutes(3));
        send("q", "x");
        send("t", "x");

        server.advance(Duration.ofMinutes(3));
        assertThat(server.entities()).containsExactly("q", "t");
        server.advance(Duration.ofMinutes(3));
        assertThat(server.entities()).containsExactly("t");
    }

    @Test
    void aWaitingReceiverKeepsAnEntityFromIdleDeletion() {
        admin.createQueue("q", new CreateQueueOptions().setAutoDeleteOnIdle(FIVE_MINUTES));
        send("q", "x");
        var receiver = closing(connect()
                .receiver()
                .queueName("q")
                .prefetchCount(5)
                .receiveMode(ServiceBusReceiveMode.RECEIVE_AND_DELETE)
                .buildClient());
        take(receiver);

        server.advance(Duration.ofHours(1));
        assertThat(server.entities()).containsExactly("q");
        receiver.close();
        await().until(() -> view("q").links() == 1);
        server.advance(FIVE_MINUTES);
        assertThat(server.entities()).isEmpty();
    }
}
