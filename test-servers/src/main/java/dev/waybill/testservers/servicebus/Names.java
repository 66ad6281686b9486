package dev.waybill.testservers.servicebus;

import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Azure's rules for names, and the reading of addresses. */
final class Names {
    static final String SUBSCRIPTIONS = "/subscriptions/";

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?");
    private static final Pattern PATH = Pattern.compile("(?!.*//)[A-Za-z0-9]([A-Za-z0-9._/-]*[A-Za-z0-9])?");
    private static final Pattern AROUND_PATH = Pattern.compile("^(\\w+://[^/]*)?/*|/+$");

    private Names() {}

    /** The form in which names are compared. */
    static String fold(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    /** Checks the path of a queue or topic. */
    static void checkPath(String path) {
        check(path, PATH, 260);
    }

    /** Checks the name of a subscription or rule. */
    static void checkName(String name) {
        check(name, NAME, 50);
    }

    private static void check(String name, Pattern form, int longest) {
        if (name.length() > longest) {
            throw Refusal.Reason.OUT_OF_RANGE.because(
                    "The name '" + name + "' exceeds the limit of " + longest + " characters.");
        }
        if (!form.matcher(name).matches()) {
            throw Refusal.Reason.BAD_ARGUMENT.because(
                    "The name '" + name
                            + "' may hold only letters, digits, periods, hyphens and underscores, and must start and end with a letter or digit.");
        }
    }

    /** An address without its scheme, host and outer slashes. */
    static String pathOf(String address) {
        return AROUND_PATH.matcher(address).replaceAll("");
    }

    /** What comes before the suffix, or null if the path does not end with it in any letter case. */
    static @Nullable String before(String suffix, String path) {
        int end = path.length() - suffix.length();
        return path.regionMatches(true, end, suffix, 0, suffix.length()) ? path.substring(0, end) : null;
    }

    /** The fields of {@code a=1&b=2}, not decoded. */
    static Map<String, String> parameters(String query) {
        return Arrays.stream(query.split("&"))
                .map(field -> field.split("=", 2))
                .filter(pair -> pair.length == 2)
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1], (first, second) -> second));
    }
}
