package dev.waybill.testservers.servicebus;

import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.amqp.exception.AmqpErrorCondition;
import com.azure.messaging.servicebus.ServiceBusMessage;
import com.azure.messaging.servicebus.administration.models.CorrelationRuleFilter;
import com.azure.messaging.servicebus.administration.models.CreateRuleOptions;
import com.azure.messaging.servicebus.administration.models.CreateSubscriptionOptions;
import com.azure.messaging.servicebus.administration.models.FalseRuleFilter;
import com.azure.messaging.servicebus.administration.models.RuleProperties;
import com.azure.messaging.servicebus.administration.models.SqlRuleAction;
import com.azure.messaging.servicebus.administration.models.SqlRuleFilter;
import com.azure.messaging.servicebus.administration.models.TrueRuleFilter;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TopicsTest extends StandInCase {
    @BeforeEach
    void createTopic() {
        admin.createTopic("t");
    }

    private void subscribe(String name, CreateRuleOptions rule) {
        admin.createSubscription("t", name, "first", new CreateSubscriptionOptions(), rule);
    }

    @Test
    void aMessageGoesToTheSubscriptionsThatExistAndOtherwiseNowhere() {
        send("t", "unheard");
        admin.createSubscription("t", "a");
        admin.createSubscription("t", "b");
        send("t", "heard");
        var receiver = closing(
                connect().receiver().topicName("t").subscriptionName("a").buildClient());
        receiver.complete(take(receiver));

        assertThat(admin.getSubscriptionRuntimeProperties("t", "a").getActiveMessageCount())
                .isZero();
        assertThat(peek("t/Subscriptions/B")).containsExactly("heard");
        assertThat(admin.getTopicRuntimeProperties("t").getSubscriptionCount()).isEqualTo(2);
    }

    @Test
    void aCorrelationFilterNeedsAllItsPropertiesToMatch() {
        var filter = new CorrelationRuleFilter().setLabel("order");
        filter.getProperties().put("colour", "red");
        subscribe("s", new CreateRuleOptions(filter));
        sender("t")
                .sendMessages(List.of(
                        message("order", "red"),
                        message("order", "Red"),
                        message("other", "red"),
                        new ServiceBusMessage("bare")));

        assertThat(peek("t/subscriptions/s")).containsExactly("order red");
        assertThat(admin.getRule("t", "s", "first").getFilter())
                .isInstanceOfSatisfying(CorrelationRuleFilter.class, read -> {
                    assertThat(read.getLabel()).isEqualTo("order");
                    assertThat(read.getProperties()).isEqualTo(filter.getProperties());
                });
    }

    private static ServiceBusMessage message(String subject, String colour) {
        var message = new ServiceBusMessage(subject + " " + colour).setSubject(subject);
        message.getApplicationProperties().put("colour", colour);
        return message;
    }

    @Test
    void anyRuleThatMatchesGivesOneCopy() {
        subscribe("s", new CreateRuleOptions(new FalseRuleFilter()));
        send("t", "none");
        admin.createRule("t", "second", "s", new CreateRuleOptions(new TrueRuleFilter()));
        admin.createRule("t", "third", "s", new CreateRuleOptions(new TrueRuleFilter()));
        send("t", "two");

        assertThat(peek("t/subscriptions/s")).containsExactly("two");
        assertThat(admin.listRules("t", "s"))
                .extracting(RuleProperties::getName)
                .containsExactly("first", "second", "third");
    }

    @Test
    void aSubscriptionWithoutRulesGetsNothing() {
        admin.createSubscription("t", "s");
        admin.deleteRule("t", "s", "$Default");
        send("t", "x");

        assertThat(view("t/subscriptions/s").active()).isZero();
    }

    @Test
    void badRulesAreRefused() {
        subscribe("s", new CreateRuleOptions());

        assertRefused(409, "'FIRST'", () -> admin.createRule("t", "FIRST", "s", new CreateRuleOptions()));
        assertRefused(404, "'none'", () -> admin.deleteRule("t", "s", "none"));
        assertRefused(400, "at least one", () -> subscribe("e", new CreateRuleOptions(new CorrelationRuleFilter())));
        assertRefused(
                400, "does not model SQL", () -> subscribe("e", new CreateRuleOptions(new SqlRuleFilter("a > 1"))));
        assertRefused(
                400,
                "does not model rule actions",
                () -> subscribe("e", new CreateRuleOptions().setAction(new SqlRuleAction("SET a = 1"))));
    }

    @Test
    void messagesGoOnlyOneWay() {
        admin.createSubscription("t", "s");

        assertNotAllowed("received from the topic", () -> take(receiver("t")));
        assertNotAllowed("sent to the subscription", () -> send("t/subscriptions/s", "x"));
        assertNotAllowed("sent to a dead-letter queue", () -> send("t/subscriptions/s/$deadletterqueue", "x"));
    }

    @Test
    void oneNeglectedSubscriptionFillsTheTopic() {
        admin.createSubscription("t", "neglected");
        server.limitSize("t", 1500);
        String body = "x".repeat(1000);
        send("t", body);

        assertRefused(AmqpErrorCondition.RESOURCE_LIMIT_EXCEEDED, "maximum entity size", () -> send("t", body));
        admin.deleteSubscription("t", "neglected");
        admin.createSubscription("t", "new");
        send("t", body);
        assertThat(view("t/subscriptions/new").active()).isEqualTo(1);
    }
}
