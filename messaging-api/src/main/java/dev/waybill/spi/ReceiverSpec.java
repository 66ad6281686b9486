package dev.waybill.spi;

import dev.waybill.StartAt;
import dev.waybill.Window;
import org.jspecify.annotations.Nullable;

/**
 * What to receive.
 *
 * @param topic the topic
 * @param group a declared group, or null for a private copy that leaves nothing on the broker
 * @param start where a private copy starts, fixed by the time the receiver has opened; for a group, what it was
 *     declared with
 * @param window how many messages the engine holds for each shard, and how many bytes in all; keep each poll, and what
 *     the client buffers, well below it
 */
public record ReceiverSpec(Destination topic, @Nullable String group, StartAt start, Window window) {}
