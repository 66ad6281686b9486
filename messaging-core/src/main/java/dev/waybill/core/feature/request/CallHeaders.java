package dev.waybill.core.feature.request;

import dev.waybill.core.wire.Headers;

/** The headers that tie a reply to its request. This is part of the stored format. */
final class CallHeaders {
    /** On a request and on its reply: an id that the caller made for the call. */
    static final String CALL = Headers.OWN + "call";

    /** On a request: the calling instance's name. It is not a topic's name, so it can steer nothing. */
    static final String REPLY_TO = Headers.OWN + "reply-to";

    /** On a request: when its caller gives up. */
    static final String EXPIRY = "ce_expirytime";

    /** On a reply whose body is an error's text: {@link #PERMANENT} or {@link #TRANSIENT}. */
    static final String ERROR = Headers.OWN + "error";

    static final String PERMANENT = "permanent";
    static final String TRANSIENT = "transient";

    private CallHeaders() {}
}
