package dev.waybill.core.receive;

import dev.waybill.spi.Delivery;

/**
 * A delivery that counts against its shard's window until it is finished.
 *
 * @param bytes what it is taken to occupy
 */
public record Held(Shard shard, Delivery delivery, int bytes) {

    /** Has it acknowledged, unless its shard is gone. Any thread, once, in order within a key. */
    public void finish() {
        shard.ledger().finish(this);
    }
}
