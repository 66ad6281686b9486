package dev.waybill.core.receive;

import dev.waybill.spi.Delivery;

/** A delivery that counts against its shard's window until it is finished. */
public final class Held {
    private final Shard shard;
    private final Delivery delivery;
    final int bytes;

    Held(Shard shard, Delivery delivery, int bytes) {
        this.shard = shard;
        this.delivery = delivery;
        this.bytes = bytes;
    }

    /** Where it came from. */
    public Shard shard() {
        return shard;
    }

    /** The message. */
    public Delivery delivery() {
        return delivery;
    }

    /** Has it acknowledged, unless its shard is gone. Any thread, once, in order within a key. */
    public void finish() {
        shard.ledger().finish(this);
    }

    /** Says that it starts or stops waiting for a retry, during which it is no work for anyone. */
    public void setResting(boolean resting) {
        shard.ledger().setResting(this, resting);
    }
}
