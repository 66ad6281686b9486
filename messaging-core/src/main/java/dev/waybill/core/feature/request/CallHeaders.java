package dev.waybill.core.feature.request;

import dev.waybill.Header;
import dev.waybill.core.wire.Headers;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The headers that tie a reply to its request. This is part of the stored format. */
final class CallHeaders {
    /** On a request and on its reply: an id that the caller made for the call. */
    static final String CALL = Headers.OWN + "call";

    /**
     * On a request: the caller, which is only the end of its inbox's name, so that it can steer a reply to no other
     * topic.
     */
    static final String REPLY_TO = Headers.OWN + "reply-to";

    /** On a reply whose body is an error's text: {@link #PERMANENT} or {@link #TRANSIENT}. */
    static final String ERROR = Headers.OWN + "error";

    static final String PERMANENT = "permanent";
    static final String TRANSIENT = "transient";

    private static final Pattern CALLER = Pattern.compile("[A-Za-z0-9._-]{1,100}");

    private CallHeaders() {}

    static Optional<String> caller(List<Header> request) {
        return Headers.text(request, REPLY_TO).filter(CALLER.asMatchPredicate());
    }
}
