package dev.waybill.conformance;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * Judges what one group did with what was published. Each rule returns its violations as sentences.
 *
 * @param confirmed the messages whose publish succeeded
 * @param runs the calls of the group's handlers, in the order in which they started
 */
record History(Set<Item> confirmed, List<Run> runs) {
    private static final int SHOWN = 10;
    private static final Comparator<Item> PUBLISH_ORDER =
            Comparator.comparing(Item::key).thenComparing(Item::number);

    /** Every confirmed message succeeds. */
    List<String> losses() {
        Set<Item> handled = runs.stream().filter(Run::succeeded).map(Run::item).collect(toSet());
        return confirmed.stream()
                .filter(item -> !handled.contains(item))
                .sorted(PUBLISH_ORDER)
                .map(item -> "lost: " + item + " was published but never handled")
                .toList();
    }

    /** No message runs again after it has succeeded. */
    List<String> repeats() {
        List<String> found = new ArrayList<>();
        Map<Item, Run> successes = new HashMap<>();
        for (Run run : runs) {
            Run earlier = successes.get(run.item());
            if (earlier != null) {
                found.add("repeated: " + run + " had already succeeded on " + earlier.instance());
            } else if (run.succeeded()) {
                successes.put(run.item(), run);
            }
        }
        return found;
    }

    /** A key runs one handler at a time. */
    List<String> overlaps() {
        List<String> found = new ArrayList<>();
        Map<String, Run> lastToEnd = new HashMap<>();
        for (Run run : runs) {
            Run other = lastToEnd.get(run.item().key());
            if (other != null && other.end() > run.start()) {
                found.add("overlap: " + run + " started while " + other + " was running");
            }
            if (other == null || run.end() > other.end()) {
                lastToEnd.put(run.item().key(), run);
            }
        }
        return found;
    }

    /**
     * A key moves forwards one confirmed message at a time, and only past a success. It may go back, as after a crash,
     * which is a matter for {@link #repeats}. A message whose publish failed has no place in the order.
     */
    List<String> disorder() {
        NavigableSet<Item> order = new TreeSet<>(PUBLISH_ORDER);
        order.addAll(confirmed);
        List<String> found = new ArrayList<>();
        Map<String, Run> latest = new HashMap<>();
        for (Run run : runs) {
            if (!confirmed.contains(run.item())) {
                continue;
            }
            String key = run.item().key();
            Run previous = latest.put(key, run);
            Item due = previous == null
                    ? order.ceiling(new Item(key, 0))
                    : previous.succeeded() ? order.higher(previous.item()) : previous.item();
            if (due != null && PUBLISH_ORDER.compare(run.item(), due) > 0) {
                found.add("out of order: " + run + " started when " + due + " was due");
            }
        }
        return found;
    }

    /** What holds when nothing goes wrong: each message once, and each key one at a time and in order. */
    void assertFaultless() {
        assertNone(List.of(disorder(), overlaps(), repeats(), losses()));
    }

    /** What still holds after a crash, when messages may be repeated. */
    void assertOrderly() {
        assertNone(List.of(disorder(), overlaps(), losses()));
    }

    /** Fails with the first few violations of each rule. */
    static void assertNone(List<List<String>> rules) {
        StringBuilder report = new StringBuilder();
        for (List<String> violations : rules) {
            violations.stream()
                    .limit(SHOWN)
                    .forEach(line -> report.append("\n  ").append(line));
            if (violations.size() > SHOWN) {
                report.append("\n  and ").append(violations.size() - SHOWN).append(" more like these");
            }
        }
        if (!report.isEmpty()) {
            throw new AssertionError("The history breaks the promises:" + report);
        }
    }
}
