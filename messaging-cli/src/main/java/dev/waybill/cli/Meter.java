package dev.waybill.cli;

import dev.waybill.GroupDescription;
import dev.waybill.MessageBroker;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Samples groups, and works out their rates from one sample to the next. */
final class Meter {
    private final MessageBroker broker;
    private final Scope scope;
    private Map<List<String>, Sample> previous = Map.of();

    record Sample(long nanos, OptionalLong published, OptionalLong lag) {
        /** What came in and did not add to the lag went out. The two counts are taken a moment apart. */
        OptionalLong settled() {
            return published.isPresent() && lag.isPresent()
                    ? OptionalLong.of(published.getAsLong() - lag.getAsLong())
                    : OptionalLong.empty();
        }

        OptionalLong rate(@Nullable Sample earlier, Function<Sample, OptionalLong> count, long least) {
            if (earlier == null
                    || count.apply(earlier).isEmpty()
                    || count.apply(this).isEmpty()) {
                return OptionalLong.empty();
            }
            long change = count.apply(this).getAsLong() - count.apply(earlier).getAsLong();
            return OptionalLong.of(Math.max(least, Math.round(change * 1e9 / (nanos - earlier.nanos))));
        }
    }

    Meter(MessageBroker broker, Scope scope) {
        this.broker = broker;
        this.scope = scope;
    }

    /** A row for each group, the furthest behind first. */
    List<Row> read() {
        Map<String, OptionalLong> published = new HashMap<>();
        Map<List<String>, Sample> samples = new HashMap<>();
        List<Map.Entry<Long, Row>> rows = new ArrayList<>();
        for (GroupDescription group : scope.groups(broker)) {
            Sample now = new Sample(
                    System.nanoTime(),
                    published.computeIfAbsent(
                            group.topic(),
                            topic -> TopicsCommand.published(broker.admin().describe(topic))),
                    broker.admin().lag(group.topic(), group.name()).total());
            List<String> name = List.of(group.topic(), group.name());
            Sample before = previous.get(name);
            samples.put(name, now);
            rows.add(Map.entry(
                    -now.lag().orElse(0),
                    Scope.row(group)
                            .and("state", Scope.state(group))
                            .and("inPerSecond", now.rate(before, Sample::published, 0))
                            .and("outPerSecond", now.rate(before, Sample::settled, 0))
                            .and("lag", now.lag())
                            .and("lagPerSecond", now.rate(before, Sample::lag, Long.MIN_VALUE))
                            .and(
                                    "dead",
                                    broker.deadLetters(group.topic(), group.name())
                                            .count())));
        }
        previous = samples;
        return rows.stream()
                .sorted(Map.Entry.comparingByKey())
                .map(Map.Entry::getValue)
                .toList();
    }
}
