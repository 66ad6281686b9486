package dev.waybill.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one round measured, as it goes from a {@link Worker} to the benchmark on one line. */
final class Answer {
    /** Starts the line, since a profiler may print too. */
    static final String PREFIX = "measured\t";

    private static final String NOTE = "note ";

    final List<Measurement> measurements = new ArrayList<>();
    final List<String> notes = new ArrayList<>();

    /**
     * One figure.
     *
     * @param name what was timed, and after a slash the way, if that is not just the contender's
     * @param count how many things were done; 0 for the round's messages
     */
    record Measurement(String name, Cost cost, int count) {}

    Answer add(String name, Cost cost) {
        return add(name, cost, 0);
    }

    Answer add(String name, Cost cost, int count) {
        measurements.add(new Measurement(name, cost, count));
        return this;
    }

    void note(String text) {
        notes.add(text);
    }

    String line() {
        return Stream.concat(
                        measurements.stream()
                                .map(each -> "%s %d %d %d"
                                        .formatted(
                                                each.name(),
                                                each.cost().nanos(),
                                                each.cost().cpuNanos(),
                                                each.count())),
                        notes.stream().map(NOTE::concat))
                .collect(Collectors.joining("\t", PREFIX, ""));
    }

    static Answer parse(String line) {
        Answer answer = new Answer();
        for (String part : line.substring(PREFIX.length()).split("\t", -1)) {
            String[] words = part.split(" ", -1);
            if (part.startsWith(NOTE)) {
                answer.note(part.substring(NOTE.length()));
            } else {
                answer.add(
                        words[0],
                        new Cost(Long.parseLong(words[1]), Long.parseLong(words[2])),
                        Integer.parseInt(words[3]));
            }
        }
        return answer;
    }
}
