package dev.waybill.testservers.servicebus;

import java.nio.ByteBuffer;

/** One connection's protocol, without its socket. */
interface Conversation {
    /** Takes all of the bytes. */
    void receive(ByteBuffer bytes);

    /** What is to be sent next, which may be nothing. */
    ByteBuffer output();

    /** Notes that so many bytes of the output have gone. */
    void sent(int bytes);

    /** Whether the socket is to be closed once the output has gone. */
    boolean isOver();

    /** Called about once a second. */
    default void tick() {}

    /** Called when the socket has closed. */
    default void ended() {}
}
