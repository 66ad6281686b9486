package dev.waybill;

import java.time.Duration;
import java.util.Optional;

/** How long one request waits, and what it carries besides its payload. */
public sealed interface RequestOptions permits RequestOptionsValue {

    /** The broker's request timeout, and no headers. */
    static RequestOptions defaults() {
        return new RequestOptionsValue(Optional.empty(), PublishOptions.defaults());
    }

    /** Sets how long to wait for the reply. */
    default RequestOptions timeout(Duration timeout) {
        return new RequestOptionsValue(Optional.of(Rules.positive("timeout", timeout)), message());
    }

    /** The timeout, if one was set. */
    Optional<Duration> timeout();

    /** See {@link PublishOptions#header}. */
    default RequestOptions header(String name, String value) {
        return new RequestOptionsValue(timeout(), message().header(name, value));
    }

    /** See {@link PublishOptions#correlationId(String)}. */
    default RequestOptions correlationId(String id) {
        return new RequestOptionsValue(timeout(), message().correlationId(id));
    }

    /** See {@link PublishOptions#causedBy}. */
    default RequestOptions causedBy(Message<?> cause) {
        return new RequestOptionsValue(timeout(), message().causedBy(cause));
    }

    /** The headers and the correlation. */
    PublishOptions message();
}
