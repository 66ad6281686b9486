package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Admin;
import dev.waybill.Capability;
import dev.waybill.ConfigurationException;
import dev.waybill.Position;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** A stopped group can be moved, and old records removed, or else the broker says that it cannot. */
interface SeekCases {
    @Test
    @Order(2)
    default void stoppedGroupMovesToEitherEndOrToATime(Rig rig) {
        Bookmark mark = new Bookmark(rig);
        if (Refusal.isDue(mark.broker, Capability.SEEK, () -> mark.seek(StartAt.earliest()))) {
            return;
        }
        mark.publish("a");
        StartAt between = StartAt.instant(rig.instantApart());
        mark.publish("b");

        mark.seek(StartAt.latest());
        assertThat(mark.readUpTo("c")).as("from the end").containsExactly("c");
        mark.seek(between);
        assertThat(mark.readUpTo("d")).as("from a time").containsExactly("b", "c", "d");
        mark.seek(StartAt.earliest());
        assertThat(mark.readUpTo("e")).as("from the beginning").containsExactly("a", "b", "c", "d", "e");
        mark.publish("skipped");
        mark.seek(StartAt.instant(Instant.now().plus(Duration.ofDays(1))));
        assertThat(mark.readUpTo("f")).as("from past the end").containsExactly("f");

        Inbox<String> unmoved = rig.inbox(mark.broker, mark.topic, SubscribeOptions.group(mark.keeper));
        assertThat(unmoved.awaitFirst().payload())
                .as("another group's next message")
                .isEqualTo("a");
    }

    @Test
    @Order(2)
    default void stoppedGroupMovesToAPosition(Rig rig) {
        Bookmark mark = new Bookmark(rig);
        if (Refusal.isDue(mark.broker, Capability.SEEK_TO_POSITION, () -> mark.seek(new Position(0, 0)))) {
            return;
        }
        Position a = mark.publish("a").position().orElseThrow();
        Position b = mark.publish("b").position().orElseThrow();

        mark.seek(b);
        assertThat(mark.readUpTo("c")).as("after moving forwards").containsExactly("b", "c");
        mark.seek(a);
        assertThatThrownBy(() -> mark.seek(b, b)).isInstanceOf(ConfigurationException.class);
        assertThatThrownBy(() -> mark.seek(b, new Position(99, 0)))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("99");
        assertThat(mark.readUpTo("d")).as("after moving back").containsExactly("a", "b", "c", "d");
        mark.publish("skipped");
        mark.seek(new Position(a.partition(), Long.MAX_VALUE));
        assertThat(mark.readUpTo("e")).as("from past the end").containsExactly("e");
    }

    @Test
    default void runningOrAbsentGroupCannotBeMoved(Rig rig) {
        Bookmark mark = new Bookmark(rig);
        if (Refusal.isDue(mark.broker, Capability.SEEK, () -> mark.seek(StartAt.latest()))) {
            return;
        }
        String topic = mark.topic.name();
        Inbox<String> inbox = rig.inbox(mark.broker, mark.topic, SubscribeOptions.group(mark.group));
        mark.publish("a");
        inbox.awaitPayload("a");
        Admin elsewhere = rig.connect().admin();

        AdminCases.assertRefusedWhileRunning(
                rig, elsewhere, topic, () -> elsewhere.seek(topic, mark.group, StartAt.earliest()));
        assertThatThrownBy(() -> elsewhere.seek(topic, "absent", StartAt.earliest()))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("absent");

        mark.publish("b");
        inbox.awaitPayload("b");
        assertThat(inbox.payloads()).containsExactly("a", "b");
    }

    @Test
    default void deletedRecordsAreGoneThoughNobodySettledThem(Rig rig) {
        Bookmark mark = new Bookmark(rig);
        Admin admin = mark.broker.admin();
        String topic = mark.topic.name();
        if (Refusal.isDue(
                mark.broker, Capability.DELETE_RECORDS, () -> admin.deleteRecords(topic, new Position(0, 1)))) {
            return;
        }
        mark.publish("a");
        Position b = mark.publish("b").position().orElseThrow();

        admin.deleteRecords(topic, b);

        assertThat(mark.readUpTo("c")).containsExactly("b", "c");
        assertThat(admin.describe(topic).partitions().get(b.partition()).start())
                .hasValue(b.offset());
        assertThatThrownBy(() -> admin.deleteRecords(topic, new Position(99, 1)))
                .isInstanceOf(ConfigurationException.class);
    }
}
