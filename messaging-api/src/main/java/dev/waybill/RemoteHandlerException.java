package dev.waybill;

/** A responder failed. The message is that of its exception. */
public final class RemoteHandlerException extends MessagingException {
    private final String endpoint;
    private final boolean permanent;

    /** A failure that came back from that endpoint. */
    public RemoteHandlerException(String endpoint, String message, boolean permanent) {
        super(message);
        this.endpoint = endpoint;
        this.permanent = permanent;
    }

    /** The endpoint's name. */
    public String endpoint() {
        return endpoint;
    }

    @Override
    public boolean isPermanent() {
        return permanent;
    }
}
