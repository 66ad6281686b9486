package dev.waybill.servicebus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.azure.messaging.servicebus.administration.ServiceBusAdministrationClient;
import com.azure.messaging.servicebus.administration.models.CreateSubscriptionOptions;
import dev.waybill.Admin;
import dev.waybill.BrokerAccessException;
import dev.waybill.ConfigurationException;
import dev.waybill.GroupDescription;
import dev.waybill.GroupDescription.State;
import dev.waybill.MessageBroker;
import dev.waybill.NoSubscribersException;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.spi.Catalog;
import dev.waybill.spi.Destination;
import dev.waybill.spi.TransportException;
import dev.waybill.testservers.servicebus.Operation;
import dev.waybill.testservers.servicebus.Right;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CatalogTest extends ServiceBusCase {
    private final MessageBroker broker = connect();
    private final Admin admin = broker.admin();

    @Test
    void namesThatHadToBeChangedAreListedAsTheyWereGiven() {
        String group = "Billing-" + "g".repeat(60);
        admin.declare(Topic.text("Orders"), group);

        assertThat(entity("orders--b7e8acdd522e6190").description())
                .containsEntry("UserMetadata", "waybill unkeyed name=Orders");
        assertThat(admin.topics()).containsExactly("Orders");
        assertThat(admin.groups("Orders")).extracting(GroupDescription::name).containsExactly(group);

        admin.deleteTopic("Orders");
        assertThat(server.entities()).containsExactly("waybill.strikes");
    }

    @Test
    void everyPageIsReadAndAListingIsUsedForAWhile() {
        ServiceBusAdministrationClient sdk = admin(broker);
        admin.declare(PLAIN);
        List<String> names =
                IntStream.range(100, 300).mapToObj(number -> "n" + number).toList();
        names.forEach(name -> {
            sdk.createTopic(name);
            sdk.createSubscription("orders", name);
        });

        assertThat(admin.groups("orders")).extracting(GroupDescription::name).isEqualTo(names);
        assertThat(admin.topics()).hasSize(201).containsAll(names);

        long before = server.count(Operation.MANAGE);
        IntStream.range(0, 50).forEach(again -> admin.topics());
        assertThat(server.count(Operation.MANAGE) - before).isLessThan(50);
    }

    @Test
    void onlyWhatTheRosterShowsIsSaidOfAGroup() {
        admin.declare(KEYED, "idle");
        admin(broker).createSubscription("orders", "Foreign", new CreateSubscriptionOptions().setSessionRequired(true));
        listen(broker, KEYED);
        listen(connect(), KEYED);
        broker.subscribe(KEYED, SubscribeOptions.broadcast(), message -> {});
        listen(broker, Topic.text("plain"));

        await("both instances", () -> admin.groups("orders").get(1).members().equals(OptionalInt.of(2)));
        assertThat(admin.groups())
                .extracting(GroupDescription::name, GroupDescription::state)
                .containsExactly(
                        tuple("Foreign", State.UNKNOWN),
                        tuple("billing", State.RUNNING),
                        tuple("idle", State.STOPPED),
                        tuple("billing", State.UNKNOWN));
    }

    @Test
    void anothersSubscriptionIsCountedAndDeletedByItsListedName() {
        admin.declare(PLAIN);
        admin(broker).createSubscription("orders", "Foreign");
        broker.publishAll(PLAIN, List.of("1", "2"));

        assertThat(admin.lag("orders", "Foreign").total()).hasValue(2);
        admin.deleteGroup("orders", "Foreign");

        assertThatThrownBy(() -> broker.publish(PLAIN, "3")).isInstanceOf(NoSubscribersException.class);
    }

    @Test
    void queueIsNamedAsOneAndNeverDeletedAsATopic() {
        admin(broker).createQueue("orders");
        Catalog catalog = broker.unwrap(Catalog.class).orElseThrow();

        assertThatThrownBy(() -> catalog.deleteTopic(new Destination("orders", Destination.Kind.TOPIC, false, 1)))
                .isInstanceOfSatisfying(
                        TransportException.class,
                        e -> assertThat(e.fault()).isEqualTo(TransportException.Fault.REFUSED));
        assertThatThrownBy(() -> admin.declare(PLAIN))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("is a queue");
        assertThat(server.entities()).containsExactly("orders");
    }

    @Test
    void withoutManageLagIsCountedAndListingNamesTheRight() {
        admin.declare(KEYED, "Billing");
        broker.publishAll(KEYED, List.of("a:1", "b:1", "c:1"));
        Admin limited = connect(server.url(Right.LISTEN), builder -> builder.provision(false))
                .admin();

        assertThat(limited.lag("orders", "Billing").total()).hasValue(3);
        assertThatThrownBy(limited::topics)
                .isInstanceOf(BrokerAccessException.class)
                .hasMessageContaining("Manage");
    }
}
