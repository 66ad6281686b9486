package dev.waybill.cli;

import java.util.Comparator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Keeps credentials off the screen. The library never repeats a URL, but a misplaced argument or a client's log might.
 */
final class Secrets {
    private static final String HIDDEN = "***";
    private static final Pattern CREDENTIALS = Pattern.compile("(?<=://)\\S{1,4096}@");
    private static final Pattern SETTING = Pattern.compile(
            "((?:password|secret|token|accesskey|signature)\\s?=\\s?)(?:\"[^\"]*+\"|[^\\s;&]++)",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern OPTION_NAME = Pattern.compile("^--[a-z-]+=");

    private Secrets() {}

    /** Whether an argument may be a URL or a setting, or a part of one that a space has cut off. */
    static boolean mayBeIn(String argument) {
        return argument.contains(":/") || argument.contains("@") || argument.contains("=");
    }

    /** The argument if it is harmless, and otherwise a mark. */
    static String shown(String argument) {
        return mayBeIn(argument) ? HIDDEN : argument;
    }

    /** A complaint about a command line, without the arguments that may hold a secret. */
    static String withoutArguments(String complaint, String... arguments) {
        return Stream.of(arguments)
                .map(argument -> OPTION_NAME.matcher(argument).replaceFirst(""))
                .filter(Secrets::mayBeIn)
                .sorted(Comparator.comparingInt(String::length).reversed())
                .reduce(complaint, (text, argument) -> text.replace(argument, HIDDEN));
    }

    /** Any text, without what looks like a URL's credentials or a secret setting. */
    static String scrub(String text) {
        return SETTING.matcher(CREDENTIALS.matcher(text).replaceAll(HIDDEN + "@"))
                .replaceAll("$1" + HIDDEN);
    }
}
