package dev.waybill.benchmarks;

import dev.waybill.testservers.TestServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Runs the contenders in turn against one broker, each warmed up, and prints how they compare. */
public final class Bench {
    /** On two cores the compilers need this long, in the contenders and in a broker that runs on a JVM. */
    private static final int FIRST_WARM_UP_ROUNDS = 10;

    private static final int WARM_UP_ROUNDS = 4;
    private static final int SLOW_KEYS = 1_000;
    private static final long MOST_BYTES_IN_A_ROUND = 400L << 20;

    private final Plan plan;
    private final List<WorkerProcess> workers = new ArrayList<>();
    private final String run = Long.toString(System.currentTimeMillis(), 36);
    private int topics;

    private Bench(Plan plan) {
        this.plan = plan;
    }

    /** See {@link Plan#USAGE}. */
    public static void main(String[] args) throws IOException {
        try {
            Plan plan = Plan.parse(args);
            if (plan.broker().contains("://") || plan.broker().equalsIgnoreCase("memory")) {
                new Bench(plan).against(plan.broker().contains("://") ? plan.broker() : "memory://?capacity=1GiB");
            } else {
                try (TestServer server = TestServer.start(plan.broker(), TestServer.Tuning.FULL_SPEED)) {
                    new Bench(plan).against(server.url());
                }
            }
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage() + "\n" + Plan.USAGE);
            System.exit(2);
        }
    }

    private void against(String url) throws IOException {
        System.out.printf(
                "Java %s, %d cores, %d-byte JSON, median of %d rounds%n",
                Runtime.version(), Runtime.getRuntime().availableProcessors(), plan.bytes(), plan.rounds());
        Report.printHeading();
        try {
            for (String contender : plan.contenders()) {
                if (!contender.equals("bare") || !url.startsWith("memory:")) {
                    workers.add(new WorkerProcess(contender, url, plan.jvmOptions()));
                }
            }
            List<WorkerProcess> api = workers.stream()
                    .filter(worker -> worker.name().equals("api"))
                    .toList();
            for (Work work : plan.work()) {
                switch (work) {
                    case THROUGHPUT -> {
                        for (int keys : plan.keys()) {
                            measure(work, keys, workers);
                        }
                    }
                    case BLOCKING -> measure(work, plan.keys().get(0), workers);
                    case SLOW -> measure(work, SLOW_KEYS, api);
                    case FILE -> FilePublishing.measure(url, plan);
                    case REQUESTS -> measure(work, 0, api);
                    default -> measure(work, plan.keys().get(0), api);
                }
            }
        } finally {
            workers.forEach(WorkerProcess::close);
        }
    }

    /** The warm-up also finds how many messages fill a round, which is then the same for all. */
    private void measure(Work work, int keys, List<WorkerProcess> contenders) {
        Report report = new Report();
        List<WorkerProcess> turns = new ArrayList<>(contenders);
        int messages = work == Work.BLOCKING || work == Work.TOMBSTONES
                ? 500
                : (int) Math.min(20_000, MOST_BYTES_IN_A_ROUND / 10 / plan.bytes());
        for (int round = work == Work.WAITING ? -2 : topics == 0 ? -FIRST_WARM_UP_ROUNDS : -WARM_UP_ROUNDS;
                round < plan.rounds();
                round++) {
            long slowest = 1;
            for (WorkerProcess worker : turns) {
                Load load = new Load("bench-" + run + "-" + topics++, messages, keys, plan.bytes(), 0);
                Answer answer = worker.run(work, load);
                for (Answer.Measurement each : answer.measurements) {
                    slowest = Math.max(slowest, each.cost().nanos());
                }
                if (round >= 0) {
                    report.add(worker.name(), messages, answer);
                }
            }
            if (round < 0) {
                messages = (int) Math.max(
                        100,
                        Math.min(
                                messages * plan.seconds() * 1e9 / slowest,
                                (double) MOST_BYTES_IN_A_ROUND / (plan.bytes() + 150)));
            } else {
                Collections.rotate(turns, 1);
            }
        }
        report.print(keys);
    }
}
