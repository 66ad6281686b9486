package dev.waybill;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** A message that a group gave up on, as it was published, with the cause. */
public interface DeadLetter {

    /** The message's id. */
    String id();

    /** The key, read as UTF-8. */
    Optional<String> key();

    /** A copy of the original body; empty for a tombstone. */
    byte[] body();

    /** The publisher's own headers. */
    Map<String, String> headers();

    /** The original in full, with every header. */
    EncodedMessage encoded();

    /** The last failure's class and message. */
    String reason();

    /** The last failure's stack trace, shortened. */
    String stackTrace();

    /** How many attempts were made. */
    int attempts();

    /** When it was given up on. */
    Instant time();

    /** The topic that it was published to. */
    String topic();

    /** The group that gave up. */
    String group();

    /** Where it was in that topic, on brokers that say. */
    Optional<Position> position();
}
