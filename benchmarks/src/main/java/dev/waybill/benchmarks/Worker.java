package dev.waybill.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.benchmarks.bare.BareClients;
import java.io.BufferedReader;
import java.io.InputStreamReader;

/**
 * One contender's JVM, so that none shapes another's compiled code or heap. It reads a round from each line of its
 * input, and answers with an {@link Answer}.
 */
public final class Worker {

    private Worker() {}

    /** Takes the contender's name and the broker's URL. */
    public static void main(String[] args) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        try (Contender contender = contender(args[0], args[1])) {
            for (String line = input.readLine(); line != null; line = input.readLine()) {
                String[] words = line.split(" ", -1);
                Load load = new Load(
                        words[1],
                        Integer.parseInt(words[2]),
                        Integer.parseInt(words[3]),
                        Integer.parseInt(words[4]),
                        0);
                System.out.println(run(contender, Work.valueOf(words[0]), load).line());
            }
        }
    }

    private static Contender contender(String name, String url) throws Exception {
        return switch (name) {
            case "api" -> new ApiContender(url);
            case "batch" -> new BatchContender(url);
            case "events" -> new EventsContender(url);
            case "spring" -> new SpringContender(url);
            default -> BareClients.open(url);
        };
    }

    private static Answer run(Contender contender, Work work, Load load) throws Exception {
        if (work.isFeature()) {
            return new Features((ApiContender) contender, load).run(work);
        }
        Tally tally = new Tally(load);
        if (work == Work.REQUESTS) {
            ((ApiContender) contender).request(load, tally);
            return new Answer().add("request-reply", tally.cost());
        }
        contender.prepare(load);
        contender.publishOne(load, load.orders().iterator().next()); // Opens whatever is opened on first use.
        Cost start = Cost.now();
        if (work == Work.BLOCKING) {
            for (Order order : load.rest().orders()) {
                contender.publishOne(load, order);
            }
        } else {
            contender.publish(load.rest());
        }
        Cost publishing = Cost.now().since(start);
        if (work == Work.SLOW) {
            ((ApiContender) contender).consumeSlowly(load, tally);
            return new Answer().add("5ms-handler", tally.cost());
        }
        contender.consume(load, tally);
        Cost consuming = tally.cost();
        return work == Work.BLOCKING
                ? new Answer().add("blocking-publish", publishing)
                : new Answer().add("publish", publishing).add("consume", consuming);
    }
}
