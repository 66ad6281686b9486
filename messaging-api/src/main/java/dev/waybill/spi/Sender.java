package dev.waybill.spi;

/** Sends to one topic. Thread-safe. */
public interface Sender extends AutoCloseable {

    /**
     * Starts a send without waiting for the broker, and never throws: the outcome goes to the parcel, within the send
     * timeout.
     *
     * <p>Parcels of one key are stored in the order of the calls, and none is stored after an earlier one of its key
     * has failed unless it was sent after that failure was reported. A sender that cannot single those parcels out
     * {@linkplain #isBroken breaks} instead.
     */
    void send(Parcel parcel);

    /** Whether it fails every parcel from now on. The engine then closes it and opens another. */
    default boolean isBroken() {
        return false;
    }

    /**
     * Lets go of the topic. On a broken sender, every parcel has been reported when it returns. It may be repeated,
     * also from two threads at once.
     */
    @Override
    void close();
}
