package dev.waybill.servicebus;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.azure.messaging.servicebus.ServiceBusReceiverAsyncClient;
import dev.waybill.spi.Deadline;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;

/**
 * The members of a keyed group and what each has claimed, kept in the state of one of its subscription's sessions. That
 * takes only the Listen right. It is advice: the partitions' own locks decide who owns them. Thread-safe.
 *
 * <p>The state is part of the stored format. Each line is a member: its id, when it last wrote, and its claims. The
 * time is that at which the writer's lock would have ended, so no member's own clock matters.
 */
final class Roster {
    static final String SESSION = "waybill-members";

    private static final Pattern LINE = Pattern.compile("(\\S+) ([0-9]{1,18})((?: [0-9]{1,9})*+)");
    private static final long LIFE_MILLIS = 10_000;
    private static final long REWRITE_MILLIS = 2_000;
    private static final Duration LONGEST_VISIT = Duration.ofSeconds(5);

    private final Sessions sessions;
    private final Source source;
    private final String id =
            HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    private volatile List<Member> others = List.of();
    private volatile Set<Integer> claims = Set.of();
    private volatile Deadline due = Deadline.after(Duration.ZERO);
    private volatile Deadline trusted = Deadline.after(Duration.ZERO);
    private volatile boolean visiting;
    private volatile boolean left;

    private interface Reader<V> {
        Mono<V> read(ServiceBusReceiverAsyncClient session, long now, List<Member> found);
    }

    record Member(String id, long written, Set<Integer> claims) {
        static List<Member> parse(String state) {
            return state.lines()
                    .map(LINE::matcher)
                    .filter(Matcher::matches)
                    .map(line -> new Member(
                            line.group(1),
                            Long.parseLong(line.group(2)),
                            Stream.of(line.group(3).split(" ", -1))
                                    .skip(1)
                                    .map(Integer::valueOf)
                                    .collect(Collectors.toSet())))
                    .toList();
        }

        String line() {
            return id + " " + written
                    + claims.stream().sorted().map(number -> " " + number).collect(Collectors.joining()) + "\n";
        }
    }

    Roster(Sessions sessions, Source source) {
        this.sessions = sessions;
        this.source = source;
    }

    int members() {
        return others.size() + 1;
    }

    /** Whether asking for that number would only be refused. */
    boolean isAnothers(int number) {
        return !trusted.hasPassed()
                && others.stream().anyMatch(member -> member.claims().contains(number));
    }

    void claimed(Set<Integer> numbers) {
        claims = Set.copyOf(numbers);
        due = Deadline.after(Duration.ZERO);
    }

    /** Visits if it is time. A failure leaves the last view in place. */
    void tend() {
        if (!visiting && due.hasPassed()) {
            visiting = true;
            // The more members, the more rarely each comes, or they would mostly find the session taken.
            due = soon(Math.min(3_000, Math.max(1_000, 250 * members())));
            Namespace.run(() -> visit().timeout(LONGEST_VISIT)
                    .switchIfEmpty(Mono.fromRunnable(() -> due = soon(300)))
                    .onErrorComplete()
                    .doFinally(end -> visiting = false)
                    .subscribe());
        }
    }

    /** Signs in, unless the session stays taken, as it does for a while if a member died in it. */
    Mono<Void> join() {
        return insistently(visit()).then();
    }

    Mono<Void> leave() {
        left = true;
        return insistently(visit()).then().timeout(LONGEST_VISIT).onErrorComplete();
    }

    /** Counts the other members without signing in. It has no value if the session stays taken. */
    Mono<Integer> census() {
        return insistently(
                read((session, now, found) -> Mono.just(othersAlive(now, found).size())));
    }

    private static <V> Mono<V> insistently(Mono<V> visit) {
        return visit.repeatWhenEmpty(misses -> misses.take(15).concatMap(miss -> Mono.delay(soon(60).left())));
    }

    private Mono<Boolean> visit() {
        return read((session, now, found) -> update(session, now, found).thenReturn(true));
    }

    private <V> Mono<V> read(Reader<V> reader) {
        return sessions.visit(
                source,
                SESSION,
                session -> Mono.zip(session.renewSessionLock(), Sessions.state(session))
                        .flatMap(found -> reader.read(
                                session, found.getT1().toInstant().toEpochMilli(), Member.parse(found.getT2()))));
    }

    private List<Member> othersAlive(long now, List<Member> found) {
        return found.stream()
                .filter(member -> !member.id().equals(id) && Math.abs(now - member.written()) < LIFE_MILLIS)
                .toList();
    }

    private Mono<Void> update(ServiceBusReceiverAsyncClient session, long now, List<Member> found) {
        List<Member> alive = othersAlive(now, found);
        others = alive;
        trusted = Deadline.after(LONGEST_VISIT);
        Member self = new Member(id, now, claims);
        boolean current = found.stream()
                .anyMatch(member -> member.id().equals(id)
                        && member.claims().equals(self.claims())
                        && Math.abs(now - member.written()) < REWRITE_MILLIS);
        if (current && !left) {
            return Mono.empty();
        }
        return session.setSessionState(Stream.concat(alive.stream(), left ? Stream.empty() : Stream.of(self))
                .map(Member::line)
                .collect(Collectors.joining())
                .getBytes(UTF_8));
    }

    private static Deadline soon(int aboutMillis) {
        return Deadline.after(
                Duration.ofMillis(ThreadLocalRandom.current().nextInt(aboutMillis * 3 / 4, aboutMillis * 5 / 4)));
    }
}
