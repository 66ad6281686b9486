package dev.waybill.spring.bridge;

import dev.waybill.EncodedMessage;
import dev.waybill.MessageBroker;
import java.util.function.Consumer;

/**
 * An outbox, for code that must work without {@code messaging-jdbc}.
 *
 * @param broker where its relay forwards to
 * @param store stores a message in this thread's transaction, or else in one of its own
 */
public record OutboxLink(MessageBroker broker, Consumer<EncodedMessage> store) {}
