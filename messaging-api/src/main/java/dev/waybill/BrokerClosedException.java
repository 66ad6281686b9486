package dev.waybill;

/** The broker was used after it had been closed. */
public final class BrokerClosedException extends MessagingException {

    /** A use of the instance with that name. */
    public BrokerClosedException(String name) {
        super("The broker " + name + " is closed. Keep it open for as long as it is used.");
    }
}
