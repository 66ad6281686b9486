package dev.waybill.jdbc;

import java.time.Instant;
import java.util.Optional;

/**
 * A message that the relay has given up on. It is kept until it is {@linkplain Outbox#requeue requeued}.
 *
 * @param sequence identifies it among the set-aside messages
 * @param messageId its id, URL-encoded as it is stored, which leaves a UUID as it is
 * @param key its key, read as UTF-8
 * @param reason why it cannot be sent
 * @param time when it was set aside
 */
public record SetAside(
        long sequence, String topic, String messageId, Optional<String> key, String reason, Instant time) {}
