package dev.waybill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.BrokerBuilder;
import dev.waybill.MessageBroker;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** One run of a command: its screen, and the brokers that it has opened. */
final class Session implements AutoCloseable {
    private final Shell shell;
    private final Waybill options;
    private final Screen screen;
    private final List<MessageBroker> opened = new ArrayList<>();

    Session(Shell shell, Waybill options, Screen screen) {
        this.shell = shell;
        this.options = options;
        this.screen = screen;
    }

    Shell shell() {
        return shell;
    }

    Screen screen() {
        return screen;
    }

    String url() {
        return options.url
                .or(() -> shell.variable("WAYBILL_URL"))
                .filter(url -> !url.isBlank())
                .orElseThrow(() ->
                        Failure.usage("No broker was given. Add --url kafka://localhost:9092, or set WAYBILL_URL."));
    }

    Address address() {
        return Address.of(url(), options.options);
    }

    /** Describes the command's own broker. */
    BrokerBuilder builder() {
        return builder(url(), options.options);
    }

    BrokerBuilder builder(String url, Map<String, String> settings) {
        BrokerBuilder builder = shell.builder().url(url);
        settings.forEach(builder::option);
        return builder;
    }

    MessageBroker connect() {
        return connect(builder());
    }

    /** Connects until the command ends. */
    MessageBroker connect(BrokerBuilder builder) {
        MessageBroker broker = builder.build();
        opened.add(broker);
        return broker;
    }

    /** Whether {@link #confirm} would ask, or refuse for want of a terminal. */
    boolean needsConfirming() {
        return !options.yes;
    }

    /** Returns only if the operator agrees to something such as "delete the topic orders". */
    void confirm(String action) throws IOException {
        if (options.yes) {
            return;
        }
        if (!shell.isTerminal(Shell.Standard.IN) || !shell.isTerminal(Shell.Standard.ERR)) {
            throw new Failure(
                    Exit.NOT_CONFIRMED,
                    "This would " + action + ".",
                    "There is no terminal to ask on. Add --yes to go ahead.",
                    null);
        }
        screen.ask("This will " + action + ". Go ahead? [y/N] ");
        String answer = null;
        try {
            answer = new BufferedReader(new InputStreamReader(shell.in(), UTF_8)).readLine();
        } finally {
            if (answer == null) {
                screen.note(""); // Ctrl-C and Ctrl-D leave the cursor on the question's line.
            }
        }
        if (answer == null || !answer.strip().matches("(?i)y|yes")) {
            throw new Failure(Exit.NOT_CONFIRMED, "Nothing was changed.");
        }
    }

    /** Does work that Ctrl-C must not cut short, such as settling messages or cleaning up. */
    static void finish(Runnable work) {
        CompletableFuture.runAsync(work, task -> new Thread(task, "finishing").start())
                .join();
    }

    @Override
    public void close() {
        finish(() -> opened.forEach(MessageBroker::close));
    }
}
