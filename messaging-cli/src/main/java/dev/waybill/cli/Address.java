package dev.waybill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Where a broker URL leads, without its credentials or the options that do not choose a topic. */
record Address(String text) {
    static final String GROUP_PREFIX = "move-to-";

    private static final Pattern ENDPOINT = Pattern.compile("Endpoint\\s*=\\s*sb://([^;/]*)", Pattern.CASE_INSENSITIVE);
    private static final Pattern CHOOSING =
            Pattern.compile("\\s*(emulator|bind\\.topic\\.).*", Pattern.CASE_INSENSITIVE);

    static Address of(String url, Map<String, String> options) {
        String[] parts = url.strip().split("\\?", 2);
        Matcher endpoint = ENDPOINT.matcher(url);
        String place = endpoint.find()
                ? "servicebus://" + endpoint.group(1)
                : parts[0].replaceFirst("://.*@", "://").replaceFirst("(?<!/)/$", "");
        Stream<String> settings = Stream.concat(
                parts.length < 2 ? Stream.empty() : Stream.of(parts[1].split("&", -1)),
                options.entrySet().stream().map(option -> option.getKey() + "=" + option.getValue()));
        return new Address(place
                + settings.filter(CHOOSING.asMatchPredicate())
                        .sorted()
                        .map(setting -> " " + setting.strip())
                        .collect(Collectors.joining()));
    }

    /**
     * The same for each move to that topic here, so that it resumes, and another for any other, so that none shares.
     */
    String groupFor(String topic) {
        UUID hash = UUID.nameUUIDFromBytes((text + " " + topic).getBytes(UTF_8));
        return GROUP_PREFIX + text.replaceFirst("(?s)[^A-Za-z].*", "").toLowerCase(Locale.ROOT) + "-"
                + hash.toString().substring(0, 8);
    }
}
