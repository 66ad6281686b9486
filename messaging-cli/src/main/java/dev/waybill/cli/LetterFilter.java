package dev.waybill.cli;

import dev.waybill.DeadLetter;
import java.time.Instant;
import java.util.HashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** Picks dead letters. A letter must pass every kind of filter that is given. */
final class LetterFilter implements Predicate<DeadLetter> {
    @Option(names = "--id", paramLabel = "ID", description = "Only this message. May be repeated.")
    Set<String> ids = new HashSet<>();

    @Option(
            names = {"-k", "--key"},
            paramLabel = "KEY",
            description = "Only this key. May be repeated.")
    Set<String> keys = new HashSet<>();

    @Option(
            names = "--reason",
            paramLabel = "TEXT",
            converter = Phrase.class,
            description = "Only reasons that contain the text, in any letter case. A * stands for anything.")
    Optional<String> reason = Optional.empty();

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description =
                    "Only those given up on since a time such as 2030-01-31T09:00:00Z, or how long ago such as 2h.")
    Optional<Instant> since = Optional.empty();

    @Option(names = "--until", paramLabel = "TIME", description = "Only those given up on before a time.")
    Optional<Instant> until = Optional.empty();

    /** An unset shell variable must not turn a narrow discard into one of everything. */
    static final class Phrase implements ITypeConverter<String> {
        @Override
        public String convert(String text) {
            if (text.isBlank()) {
                throw new TypeConversionException("It is empty. To take every letter, leave it out.");
            }
            return text.strip().toLowerCase(Locale.ROOT);
        }
    }

    boolean takesAll() {
        return ids.isEmpty() && keys.isEmpty() && reason.isEmpty() && since.isEmpty() && until.isEmpty();
    }

    @Override
    public boolean test(DeadLetter letter) {
        return (ids.isEmpty() || ids.contains(letter.id()))
                && (keys.isEmpty() || letter.key().filter(keys::contains).isPresent())
                && (reason.isEmpty() || contains(letter.reason().toLowerCase(Locale.ROOT), reason.get()))
                && (since.isEmpty() || !letter.time().isBefore(since.get()))
                && (until.isEmpty() || letter.time().isBefore(until.get()));
    }

    private static boolean contains(String text, String pattern) {
        int from = 0;
        for (String part : pattern.split("\\*", -1)) {
            int at = text.indexOf(part, from);
            if (at < 0) {
                return false;
            }
            from = at + part.length();
        }
        return true;
    }
}
