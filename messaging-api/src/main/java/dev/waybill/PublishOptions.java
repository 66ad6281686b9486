package dev.waybill;

import java.util.Map;
import java.util.Optional;

/**
 * What one message carries besides its payload. A value that breaks a rule is refused at once, with
 * {@link InvalidMessageException}.
 */
public sealed interface PublishOptions permits PublishOptionsValue {

    /** A fresh id, the topic's own key and no headers. */
    static PublishOptions defaults() {
        return PublishOptionsValue.DEFAULTS;
    }

    /** Sets the id, of up to 256 bytes, in place of a fresh UUIDv7. */
    PublishOptions id(String id);

    /** The id, if one was set. */
    Optional<String> id();

    /** Sets the key on a keyed topic: text of 1 to 1,024 bytes. */
    PublishOptions key(String key);

    /** The key, if one was set. */
    Optional<String> key();

    /**
     * Sets a header. A name is up to 128 ASCII letters, digits, {@code .}, {@code -} and {@code _}, and a value is any
     * Unicode text. A message takes 64 headers, of 32 KiB in all.
     */
    PublishOptions header(String name, String value);

    /** Sets several headers. */
    default PublishOptions headers(Map<String, String> headers) {
        PublishOptions options = this;
        for (Map.Entry<String, String> header : headers.entrySet()) {
            options = options.header(header.getKey(), header.getValue());
        }
        return options;
    }

    /** The headers. */
    Map<String, String> headers();

    /**
     * Sets a CloudEvents attribute: {@code type}, {@code source}, {@code subject}, {@code dataschema} or an extension.
     */
    PublishOptions attribute(String name, String value);

    /** The attributes. */
    Map<String, String> attributes();

    /** Sets the correlation id, in place of the one that a publish inside a handler inherits. */
    PublishOptions correlationId(String id);

    /** The correlation id, if one was set. */
    Optional<String> correlationId();

    /**
     * Makes this message a consequence of another, as a publish on a handler's own thread is already. It inherits the
     * correlation id, unless one is set.
     */
    PublishOptions causedBy(Message<?> cause);

    /** The id of the message given to {@link #causedBy}. */
    Optional<String> causationId();
}
