package dev.waybill.testservers.servicebus;

import java.util.List;
import java.util.Map;

/**
 * A queue, topic or subscription at one moment. A topic holds only scheduled messages, and a subscription none of
 * those.
 *
 * @param description its settings by the names of Azure's XML elements, such as {@code LockDuration}
 * @param rules the names of a subscription's rules
 * @param active the messages that it holds, with the locked ones and without the scheduled and the dead-lettered
 * @param links the senders and receivers that are attached or wait for a session
 */
public record EntityView(
        String path,
        Map<String, String> description,
        List<String> rules,
        int active,
        int locked,
        int scheduled,
        int deadLettered,
        List<String> lockedSessions,
        int links) {}
