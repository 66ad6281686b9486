package dev.waybill.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What the command line asks for.
 *
 * @param broker a broker to start by name, or the URL of one that runs
 * @param keys each key count to run with, where 0 is an unkeyed topic
 * @param seconds how long a round should take
 * @param jvmOptions for the contenders' JVMs, with {@code {}} for the contender's name
 */
record Plan(
        String broker,
        List<Work> work,
        List<String> contenders,
        List<Integer> keys,
        int bytes,
        int rounds,
        double seconds,
        List<String> jvmOptions) {

    static final String USAGE = """
      Usage: scripts/bench BROKER|URL [--NAME=VALUE]...
        --work=throughput,blocking,slow,requests
                                or features, each beside the plain way: batches, pull, pattern, expiry, circuit, dedup,
                                retry, delay, waiting, transactions, compression, tombstones, bridge, admin
                                or file, which has the waybill command publish 1 GB
        --contenders=bare,api,batch,events     also spring, which is compared with api
        --keys=1000,0     key counts, where 0 is an unkeyed topic
        --bytes=256       the size of each JSON payload
        --rounds=7        measured rounds, of which the median is shown
        --seconds=1.5     the length of a round
        --jvm=OPTION,...  for the contenders' JVMs; {} stands for the contender's name""";

    static Plan parse(String... args) {
        Map<String, String> options = new HashMap<>(Map.of(
                "work",
                "throughput,blocking,slow,requests",
                "contenders",
                "bare,api,batch,events",
                "keys",
                "1000,0",
                "bytes",
                "256",
                "rounds",
                "7",
                "seconds",
                "1.5",
                "jvm",
                ""));
        require(args.length > 0 && !args[0].startsWith("-"), "Name a broker first.");
        for (String arg : List.of(args).subList(1, args.length)) {
            String[] pair = arg.replaceFirst("^--", "").split("=", 2);
            require(pair.length == 2 && options.replace(pair[0], pair[1]) != null, "There is no option " + arg + ".");
        }
        Function<String, String> one = name -> requireNonNull(options.get(name)).strip();
        Function<String, Stream<String>> many = name ->
                Stream.of(one.apply(name).split(",", -1)).map(String::strip).filter(item -> !item.isEmpty());
        Plan plan = new Plan(
                args[0].strip(),
                many.apply("work")
                        .map(item -> Work.valueOf(item.toUpperCase(Locale.ROOT)))
                        .toList(),
                many.apply("contenders").toList(),
                many.apply("keys").map(Integer::valueOf).toList(),
                Integer.parseInt(one.apply("bytes")),
                Integer.parseInt(one.apply("rounds")),
                Double.parseDouble(one.apply("seconds")),
                many.apply("jvm").toList());
        require(
                List.of("bare", "api", "batch", "events", "spring").containsAll(plan.contenders),
                "The contenders are bare, api, batch, events and spring.");
        require(
                plan.rounds > 0 && plan.seconds > 0 && plan.bytes > 0,
                "The rounds, seconds and bytes must be positive.");
        return plan;
    }

    private static void require(boolean condition, String complaint) {
        if (!condition) {
            throw new IllegalArgumentException(complaint);
        }
    }
}
