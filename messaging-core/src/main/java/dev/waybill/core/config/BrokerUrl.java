package dev.waybill.core.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.ConfigurationException;
import java.net.URLDecoder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * {@code scheme://user:password@host:port,host:port/path?name=value&name=value}, which {@link java.net.URI} cannot
 * parse because of the hosts. Any part of a mistyped URL may be a password, so no error repeats one.
 */
record BrokerUrl(
        String scheme,
        Optional<String> user,
        Optional<String> password,
        List<String> hosts,
        String path,
        List<Map.Entry<String, String>> query) {

    private static final int LONGEST = 64 * 1024;
    private static final Pattern PARTS = Pattern.compile(
            "\uFEFF?\\s*+(?<scheme>[A-Za-z][A-Za-z0-9+.-]*+)://(?<authority>[^/?]*+)(?:/(?<path>[^?]*+))?(?:\\?(?<query>.*+))?",
            Pattern.DOTALL);
    private static final Pattern HOST =
            Pattern.compile("(?:[A-Za-z0-9._-]++|\\[[0-9A-Fa-f:.]++])(?::(?<port>[0-9]{1,5}))?");
    /** Azure's own form, which is one secret from end to end and so is passed on as the password. */
    private static final Pattern CONNECTION_STRING = Pattern.compile(
            "(?<space>\\x{FEFF}?\\s*+)(?:\\w++=[^;]*+;\\s*+){0,8}?Endpoint\\s*+=\\s*+sb://", Pattern.CASE_INSENSITIVE);

    private static final int MAX_PORT = 65_535;

    static BrokerUrl parse(String text) {
        if (text.length() > LONGEST) {
            throw new ConfigurationException(
                    "The broker URL is longer than " + LONGEST + " characters. Set long options on the builder.");
        }
        Matcher pasted = CONNECTION_STRING.matcher(text);
        if (pasted.lookingAt()) {
            return new BrokerUrl(
                    "servicebus",
                    Optional.empty(),
                    Optional.of(text.substring(pasted.end("space")).strip()),
                    List.of(),
                    "",
                    List.of());
        }
        Matcher parts = PARTS.matcher(text.strip());
        if (!parts.matches()) {
            throw new ConfigurationException(
                    "The broker URL must start with a scheme and have no quotation marks around it, as in kafka://localhost:9092 or memory://.");
        }
        String authority = parts.group("authority");
        if (text.strip().indexOf('@', parts.end("authority")) >= 0) {
            throw new ConfigurationException(
                    "The broker URL has an @ after a / or ?, so it is unclear where its password ends. In a password or an option, write @ as %40, / as %2F and ? as %3F.");
        }
        int at = authority.lastIndexOf('@');
        String[] credentials = authority.substring(0, Math.max(at, 0)).split(":", 2);
        return new BrokerUrl(
                parts.group("scheme").toLowerCase(Locale.ROOT),
                credential(credentials[0]),
                credential(credentials.length == 2 ? credentials[1] : ""),
                items(authority.substring(at + 1), ",").map(BrokerUrl::host).toList(),
                decode(requireNonNullElse(parts.group("path"), "")),
                items(requireNonNullElse(parts.group("query"), ""), "&")
                        .map(BrokerUrl::option)
                        .toList());
    }

    private static Stream<String> items(String list, String separator) {
        return Stream.of(list.split(separator, -1)).map(String::strip).filter(item -> !item.isEmpty());
    }

    private static Optional<String> credential(String encoded) {
        return encoded.isEmpty() ? Optional.empty() : Optional.of(decode(encoded));
    }

    private static String host(String host) {
        Matcher parts = HOST.matcher(host);
        if (!parts.matches() || (parts.group("port") != null && Integer.parseInt(parts.group("port")) > MAX_PORT)) {
            throw new ConfigurationException(
                    "A host in the broker URL is malformed. Write host or host:port, with a port up to 65535, commas between hosts and one scheme before them all.");
        }
        return host;
    }

    private static Map.Entry<String, String> option(String pair) {
        String[] parts = pair.split("=", 2);
        if (parts.length < 2) {
            throw new ConfigurationException(
                    "An option in the broker URL has no value. Write name=value, with any & inside a value as %26.");
        }
        return Map.entry(decode(parts[0].strip()), decode(parts[1].strip()));
    }

    private static String decode(String encoded) {
        try {
            return URLDecoder.decode(encoded.replace("+", "%2B"), UTF_8); // A plus is a space only in forms.
        } catch (IllegalArgumentException quotesTheText) {
            throw new ConfigurationException("The broker URL has a % that starts no escape. Write a literal % as %25.");
        }
    }

    @Override
    public String toString() {
        return scheme + "://" + String.join(",", hosts);
    }
}
