package dev.waybill.spi;

import dev.waybill.ConfigurationException;
import dev.waybill.MessagingNotSupportedException;
import java.util.Set;

/** Opens transports for some URL schemes. Found through {@link java.util.ServiceLoader}. */
public interface TransportProvider {

    /** The schemes, in lower case. */
    Set<String> schemes();

    /** The names of this broker's own options. The engine refuses any that nobody knows. */
    Set<String> options();

    /**
     * Connects, and blocks until the broker has answered and accepted the credentials, for the connect timeout at most.
     *
     * @throws TransportException if it did not
     * @throws ConfigurationException if a setting is wrong, or would void a promise
     */
    Transport open(TransportSettings settings);

    /**
     * Plans for the broker that these settings describe, without connecting to it or asking for credentials.
     *
     * @throws MessagingNotSupportedException unless the adapter overrides this
     */
    default Planner planner(TransportSettings settings) {
        throw new MessagingNotSupportedException(settings.scheme(), "list what a service needs");
    }
}
