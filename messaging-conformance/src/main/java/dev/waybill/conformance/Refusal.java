package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Capability;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingNotSupportedException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Checks the other side of a {@link Capability}. */
final class Refusal {
    private Refusal() {}

    /** Whether the broker lacks the capability, in which case each use must be refused in the broker's name. */
    static boolean isDue(MessageBroker broker, Capability capability, ThrowingCallable... uses) {
        if (broker.supports(capability)) {
            return false;
        }
        assertThat(uses)
                .allSatisfy(use -> assertThatThrownBy(use)
                        .isInstanceOf(MessagingNotSupportedException.class)
                        .hasMessage(capability.refusal(broker.brokerName()).getMessage()));
        assertThat(broker.subscriptions()).as("what a refusal left running").isEmpty();
        return true;
    }
}
