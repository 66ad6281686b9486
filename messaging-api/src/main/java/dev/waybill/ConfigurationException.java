package dev.waybill;

import org.jspecify.annotations.Nullable;

/** A URL, option, name or descriptor is wrong, or something that it names does not exist. */
public class ConfigurationException extends MessagingException {

    /** A mistake, with its remedy in the message. */
    public ConfigurationException(String message) {
        super(message);
    }

    /** A mistake that was found through another failure. */
    public ConfigurationException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
