package dev.waybill.spring;

import dev.waybill.EncodedMessage;

/**
 * The application event that says a {@link Bridged} one may not have reached the broker, although its transaction may
 * have committed. It has been logged as an error. Listeners are called on any thread.
 *
 * @param event the application's event
 * @param message what was to be sent, which {@link dev.waybill.MessageBroker#forward} can send again under the same id
 * @param cause why it was not
 */
public record BridgeFailure(Object event, EncodedMessage message, Throwable cause) {
    /** Leaves out the event, which may be confidential. */
    @Override
    public String toString() {
        return "Failure to bridge " + message;
    }
}
