package dev.waybill.spi;

import dev.waybill.Window;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** The URL and the options, parsed. No part of it may reach a log or an exception if secret. */
public interface TransportSettings {

    /** The scheme, in lower case. */
    String scheme();

    /** The hosts as they were written, each with its port if it had one. */
    List<String> hosts();

    /** What follows the hosts, without the leading slash; empty if nothing does. */
    String path();

    /** The user, percent-decoded. */
    Optional<String> user();

    /** The password, percent-decoded. A Service Bus connection string arrives here whole, with no hosts. */
    Optional<String> password();

    /** The instance's name, for a client id. */
    String name();

    /** One of {@link TransportProvider#options()}, as text. */
    Optional<String> text(String option);

    /** One of the options as a whole number in a range. */
    OptionalLong number(String option, long least, long most);

    /** One of the options as a duration longer than zero, written like {@code 10s}. */
    Optional<Duration> duration(String option);

    /** One of the options as a size in bytes, written like {@code 512KiB}. */
    OptionalLong size(String option);

    /** One of the options as one of some constants, in any letter case and with - for _. */
    <E extends Enum<E>> Optional<E> choice(String option, Class<E> type);

    /** The {@code native.} options, without that prefix. */
    Map<String, String> natives();

    /** Whether a native name of a topic or group comes from a binding, and so must be used exactly as it is. */
    boolean isBound(String nativeName);

    /** The customizers of that type, in the order given. */
    <C extends TransportCustomizer> List<C> customizers(Class<C> type);

    /** Whether this instance may create things on the broker. */
    boolean provision();

    /** The limit on each blocking call, sends apart. */
    Duration connectTimeout();

    /** The time within which every parcel must be reported. */
    Duration sendTimeout();

    /** How much the engine leaves unreported at once, give or take one message for each thread. */
    Window sendWindow();
}
