package dev.waybill;

/** This instance has nowhere to receive replies, so it cannot make requests. Publishing and subscribing still work. */
public final class ReplyInboxUnavailableException extends ConfigurationException {

    /** A failure whose cause names the missing right or resource. */
    public ReplyInboxUnavailableException(MessagingException cause) {
        super("Requests need a reply inbox, which could not be opened. " + cause.getMessage(), cause);
    }
}
