package dev.waybill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.PublishOptions;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConsumeTest extends MemoryCase {
    @Test
    void watchingTakesNothingAndLeavesNothing() throws Exception {
        orders(3);
        TestShell shell = shell();
        TestShell.Running watching = shell.start("consume orders --count 1");
        Orders.await(() -> shell.soFar().contains("Watching orders"));
        Orders.publish(broker, 3, 4);

        assertThat(watching.outcome().ok().lines()).containsExactly(Orders.body(3));
        assertThat(lag("billing")).isEqualTo(4);
        assertThat(broker.admin().groups()).hasSize(1);
    }

    @Test
    void aGroupSettlesExactlyWhatWasWritten() {
        orders(300);
        Outcome counted = waybill("consume orders -g billing --count 5");
        Outcome cut = shell().closingOutputAfter(7).run("consume orders -g billing");
        assertThat(cut.error(Exit.PIPE_CLOSED)).isEmpty();
        assertThat(lag("billing")).isEqualTo(288);

        List<String> all = (counted.ok()
                        + cut.out()
                        + waybill("consume orders -g billing -n 288").ok())
                .lines()
                .toList();

        assertThat(all).hasSize(300);
        Orders.assertAllInOrder(all, 300);
    }

    @Test
    void anInterruptLosesAndRepeatsNothing() throws Exception {
        orders(5_000);
        TestShell shell = shell();
        TestShell.Running consuming = shell.start("consume orders -g billing");
        Orders.await(() -> !shell.soFar().isEmpty());

        long printed =
                consuming.interrupt().expect(Exit.INTERRUPTED).out().lines().count();

        assertThat(lag("billing")).isEqualTo(5_000 - printed);
    }

    @Test
    void aTimeoutFailsOnlyShortOfTheCount() {
        orders(0);
        assertThat(waybill("consume orders -g billing --timeout 50ms").ok()).isEmpty();
        assertThat(waybill("consume orders -g billing --timeout 50ms -n 2").error(Exit.TIMED_OUT))
                .contains("Got 0 of 2");
    }

    @Test
    void aTerminalGetsNoControlCharacters() {
        String sly = "\033[2J\u009b\u202e\r";
        broker.publish(
                Orders.TOPIC,
                "\"\u009b\"",
                PublishOptions.defaults().key(sly).id(sly + "1").header("h", sly));
        broker.publish(Orders.TOPIC, sly, PublishOptions.defaults().key(sly));
        for (String format : List.of("", " --json")) {
            assertThat(shell().onTerminal()
                            .run("consume orders --from earliest -n 2" + format)
                            .ok())
                    .containsIgnoringCase("\\u001b[2J\\u009b\\u202e")
                    .matches("[ -~\n]+");
        }
    }
}
