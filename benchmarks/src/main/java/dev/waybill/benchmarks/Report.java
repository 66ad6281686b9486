package dev.waybill.benchmarks;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The rounds of one measurement, printed as medians. A ratio is the median of those of each round. */
final class Report {
    /** What 1,000 keys allow with a 5 ms handler. */
    private static final double SLOW_CEILING = 200_000;

    private static final String ROW = "%-18s %7s  %-9s %11s %17s %9s  %s%n";

    private final Map<String, Map<String, List<Sample>>> samples = new LinkedHashMap<>();

    private final List<String> notes = new ArrayList<>();

    private record Sample(double perSecond, double cpuMicros) {}

    static void printHeading() {
        System.out.printf(ROW, "work", "keys", "through", "messages/s", "range", "CPU us", "ratio");
    }

    void add(String contender, int messages, Answer answer) {
        for (Answer.Measurement each : answer.measurements) {
            String[] name = each.name().split("/", 2);
            int count = each.count() > 0 ? each.count() : messages;
            samples.computeIfAbsent(name[0], same -> new LinkedHashMap<>())
                    .computeIfAbsent(name.length > 1 ? name[1] : contender, same -> new ArrayList<>())
                    .add(new Sample(
                            count * 1e9 / each.cost().nanos(), each.cost().cpuNanos() / 1e3 / count));
        }
        notes.addAll(answer.notes);
    }

    void print(int keys) {
        samples.forEach((measurement, contenders) -> contenders.forEach((contender, rounds) -> {
            List<Double> rates = rounds.stream().map(Sample::perSecond).toList();
            String yardstick = contender.equals("spring") ? "api" : contenders.containsKey("plain") ? "plain" : "bare";
            List<Sample> base = contenders.get(yardstick);
            String ratio = measurement.equals("5ms-handler")
                    ? "%.2fx the keys' limit".formatted(median(rates.stream()) / SLOW_CEILING)
                    : base == null || contender.equals(yardstick)
                            ? ""
                            : ("%.2fx " + yardstick)
                                    .formatted(median(IntStream.range(0, rates.size())
                                            .mapToObj(round -> rates.get(round)
                                                    / base.get(round).perSecond())));
            System.out.printf(
                    ROW,
                    measurement,
                    keys == 0 ? "none" : keys,
                    contender,
                    "%,.0f".formatted(median(rates.stream())),
                    "%.0f-%.0f".formatted(Collections.min(rates), Collections.max(rates)),
                    "%.2f".formatted(median(rounds.stream().map(Sample::cpuMicros))),
                    ratio);
        }));
        notes.forEach(note -> System.out.println("  " + note));
    }

    private static double median(Stream<Double> values) {
        List<Double> sorted = values.sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }
}
