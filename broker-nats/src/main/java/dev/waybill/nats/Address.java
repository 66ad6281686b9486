package dev.waybill.nats;

import static dev.waybill.spi.Text.quote;

import dev.waybill.ConfigurationException;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where a topic's name leads on the server. This is part of the stored format: {@code ~}, {@code +} and {@code /} are
 * in no name of Waybill's, which keeps what is derived with them apart from every other topic.
 *
 * @param subject the topic's subject
 * @param isPart whether a binding of the form {@code STREAM/subject} picked it out of an existing stream
 */
record Address(String stream, String subject, boolean isPart) {
    private static final Pattern NAME = Pattern.compile("[!-~&&[^.*>/\\\\]]+");
    private static final Pattern SUBJECT = Pattern.compile("[!-~&&[^.]]+(\\.[!-~&&[^.]]+)*");

    static Address of(String topic) {
        int slash = topic.indexOf('/');
        if (slash < 0) {
            String stream = legal(topic);
            return new Address(stream, SUBJECT.matcher(topic).matches() ? topic : stream, false);
        }
        String subject = topic.substring(slash + 1).strip();
        if (!SUBJECT.matcher(subject).matches()) {
            throw new ConfigurationException(
                    "The binding %s has no valid subject. Write STREAM or STREAM/subject.".formatted(quote(topic)));
        }
        return new Address(legal(topic.substring(0, slash).strip()), subject, true);
    }

    /** The name as a stream or consumer may have it. */
    static String legal(String name) {
        String dotless = name.replace('.', '~');
        if (!NAME.matcher(dotless).matches()) {
            throw new ConfigurationException(
                    "%s cannot name a stream or consumer. Use printable ASCII without spaces, *, >, / or \\."
                            .formatted(quote(name)));
        }
        return dotless;
    }

    /** Undoes {@link #legal}. */
    static String dotted(String name) {
        return name.replace('~', '.');
    }

    static boolean isLiteral(String subject) {
        return Stream.of(subject.split("\\.", -1)).noneMatch(token -> token.equals("*") || token.equals(">"));
    }

    /** Whether some message could match both this subject and a filter. Either may have wildcards. */
    boolean overlaps(String filter) {
        String[] ours = subject.split("\\.", -1);
        String[] theirs = filter.split("\\.", -1);
        for (int i = 0; i < Math.min(ours.length, theirs.length); i++) {
            if (ours[i].equals(">") || theirs[i].equals(">")) {
                return true;
            }
            if (!ours[i].equals(theirs[i]) && !ours[i].equals("*") && !theirs[i].equals("*")) {
                return false;
            }
        }
        return ours.length == theirs.length;
    }

    /** The core subject of a reply inbox. */
    String inbox() {
        return "_INBOX." + subject;
    }

    String partitionSubject(int partition) {
        return subject + ".~" + partition;
    }

    /** The partition that a subject of a keyed topic stands for. */
    static int partitionOf(String subject) {
        return Integer.parseInt(subject, subject.lastIndexOf('~') + 1, subject.length(), 10);
    }
}
