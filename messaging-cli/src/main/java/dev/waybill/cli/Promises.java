package dev.waybill.cli;

import dev.waybill.DeadLetter;
import dev.waybill.EncodedMessage;
import dev.waybill.Header;
import dev.waybill.MessageBroker;
import dev.waybill.MessageHandler;
import dev.waybill.NoSubscribersException;
import dev.waybill.PermanentFailureException;
import dev.waybill.PublishOptions;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.spi.Text;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Short checks of what Waybill promises. Each allows repeats, as the promises do, and throws if it finds a breach. */
final class Promises {
    private static final String GROUP = "checker";
    private static final int KEYS = 10;
    private static final int MESSAGES = 60;

    private final MessageBroker broker;
    private final Scratch scratch;
    private final Duration patience;
    private final AtomicReference<@Nullable String> breach = new AtomicReference<>();

    interface Check {
        void run() throws InterruptedException;
    }

    Promises(MessageBroker broker, Scratch scratch, Duration patience) {
        this.broker = broker;
        this.scratch = scratch;
        this.patience = patience;
    }

    /** The checks, by the promise that each is of. */
    Map<String, Check> checks() {
        Map<String, Check> checks = new LinkedHashMap<>();
        checks.put("Every group gets every message unchanged, running or not", this::everyGroup);
        checks.put("A message with no group is kept or refused", this::keptOrRefused);
        checks.put("A key's messages run one at a time, in order, through retries", this::keyOrder);
        checks.put("A failed message becomes a dead letter, and can be replayed", this::deadLetter);
        checks.put("Closing hands back whatever was not handled", this::handover);
        checks.replaceAll((promise, check) -> () -> alone(check));
        return checks;
    }

    private void alone(Check check) throws InterruptedException {
        breach.set(null);
        try {
            check.run();
        } finally {
            Session.finish(() -> broker.subscriptions().forEach(Subscription::close));
        }
    }

    private void everyGroup() throws InterruptedException {
        Topic<byte[]> topic = scratch.declare(false, GROUP, "latecomer");
        Set<Integer> running = collect(topic, GROUP);
        publish(topic, MESSAGES);
        awaitAll(running, MESSAGES, "The running group");
        awaitAll(collect(topic, "latecomer"), MESSAGES, "The group that started later");
    }

    private void keptOrRefused() throws InterruptedException {
        Topic<byte[]> topic = scratch.declare(false);
        try {
            broker.publish(topic, body(0), options(topic, 0));
        } catch (NoSubscribersException refused) {
            return;
        }
        awaitAll(collect(topic, GROUP), 1, "The first group");
    }

    private void keyOrder() throws InterruptedException {
        Topic<byte[]> topic = scratch.declare(true, GROUP);
        Set<Integer> handled = ConcurrentHashMap.newKeySet();
        Set<Integer> failed = ConcurrentHashMap.newKeySet();
        Set<Integer> busy = ConcurrentHashMap.newKeySet();
        MessageHandler<byte[]> handler = message -> {
            int number = number(message.encoded());
            require(busy.add(number % KEYS), "Two messages of one key ran at once.");
            try {
                require(
                        number < KEYS || handled.contains(number - KEYS),
                        "A message overtook an earlier one of its key.");
                Thread.sleep(2);
                if (number % 7 == 0 && failed.add(number)) {
                    throw new IllegalStateException("Failing once, on purpose.");
                }
                handled.add(number);
            } finally {
                busy.remove(number % KEYS);
            }
        };
        SubscribeOptions options = SubscribeOptions.group(GROUP)
                .retry(RetryPolicy.defaults().backoff(Duration.ofMillis(20), Duration.ofMillis(100)));
        broker.subscribe(topic, options, handler);
        broker.subscribe(topic, options, handler);
        publish(topic, MESSAGES);
        awaitAll(handled, MESSAGES, "The two instances");
    }

    private void deadLetter() throws InterruptedException {
        Topic<byte[]> topic = scratch.declare(false, GROUP);
        AtomicBoolean mended = new AtomicBoolean();
        Set<Integer> handled = ConcurrentHashMap.newKeySet();
        broker.subscribe(topic, GROUP, message -> {
            if (!mended.get()) {
                throw new PermanentFailureException("Failing on purpose.");
            }
            handled.add(number(message.encoded()));
        });
        publish(topic, 1);
        Predicate<DeadLetter> mend = letter -> {
            require(
                    number(letter.encoded()) == 0 && letter.reason().contains("on purpose"),
                    "The dead letter lacks its cause.");
            mended.set(true);
            return true;
        };
        await(() -> broker.deadLetters(topic, GROUP).replay(mend) > 0, () -> "No dead letter came");
        awaitAll(handled, 1, "After the replay, the group");
    }

    private void handover() throws InterruptedException {
        Topic<byte[]> topic = scratch.declare(false, GROUP);
        publish(topic, MESSAGES);
        Set<Integer> handled = ConcurrentHashMap.newKeySet();
        try (Subscription first =
                broker.subscribe(topic, SubscribeOptions.group(GROUP).concurrency(1), message -> {
                    Thread.sleep(50);
                    handled.add(number(message.encoded()));
                })) {
            awaitAll(handled, 1, "The first instance");
        }
        broker.subscribe(topic, GROUP, message -> handled.add(number(message.encoded())));
        awaitAll(handled, MESSAGES, "The two instances");
    }

    private Set<Integer> collect(Topic<byte[]> topic, String group) {
        Set<Integer> numbers = ConcurrentHashMap.newKeySet();
        broker.subscribe(topic, group, message -> numbers.add(number(message.encoded())));
        return numbers;
    }

    private void publish(Topic<byte[]> topic, int count) {
        broker.publishAll(
                topic, IntStream.range(0, count).mapToObj(Promises::body).toList(), body -> options(topic, body[0]));
    }

    private static byte[] body(int number) {
        return new byte[] {(byte) number, 0, (byte) 0xFF, '\r', '\n'};
    }

    private static String note(int number) {
        return "caf\u00e9 " + number;
    }

    private static PublishOptions options(Topic<?> topic, int number) {
        PublishOptions options =
                PublishOptions.defaults().id(Integer.toString(number)).header("note", note(number));
        return topic.isKeyed() ? options.key("key-" + number % KEYS) : options;
    }

    /** Which message this is, once it is known to be as it was published. */
    private int number(EncodedMessage message) {
        int number = message.id().matches("[0-9]{1,2}") ? Integer.parseInt(message.id()) : -1;
        require(
                Arrays.equals(message.body(), body(number))
                        && message.headers().contains(Header.of("note", note(number))),
                "A message came with another id, body or header than it was published with.");
        return number;
    }

    /** Notes a breach from any thread, since a handler's exception would only be retried. */
    private void require(boolean condition, String otherwise) {
        if (!condition) {
            breach.compareAndSet(null, otherwise);
        }
    }

    private void awaitAll(Set<Integer> numbers, int count, String who) throws InterruptedException {
        await(
                () -> numbers.size() >= count,
                () -> "%s got %d of %s".formatted(who, numbers.size(), Screen.count(count, "message")));
    }

    private void await(BooleanSupplier condition, Supplier<String> shortfall) throws InterruptedException {
        Stopwatch waiting = new Stopwatch();
        while (breach.get() == null && !condition.getAsBoolean()) {
            if (waiting.isPast(patience)) {
                throw new Failure(Exit.FAILED, shortfall.get() + " in " + Text.of(patience) + ".");
            }
            Thread.sleep(25);
        }
        String found = breach.get();
        if (found != null) {
            throw new Failure(Exit.FAILED, found);
        }
    }
}
